import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", ".cache", "clients/web/types"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  // Tests run in Node, and pass functions to the page, which keeps its room in `window.room`.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, room: "readonly" } } },
];
