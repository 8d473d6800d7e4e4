// The bindings, from their declarations.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const read = (file) => readFileSync(file, "utf8");
const filesIn = (folder, ending) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
const uncommented = (source) => source.replace(/^\s*\/\*[^]*?\*\/|^\s*\/\/.*/gm, "");
const oneLine = (text) => text.replace(/\s+/g, " ").replace(/\( /g, "(").replace(/,? \)/g, ")").trim();

/** Splits a source at the lines that begin at this indent, but for those that close a bracket. */
const blocks = (source, indent) => source.split(new RegExp(`\\n(?=${indent}[^\\s})\\]{])`)).filter((block) => block.trim());

export function c() {
  const header = uncommented(read("crates/tickwire-native/tickwire.h"));
  const declarations = blocks(header, "").filter((block) => /^(?!#|extern)|^#define TICKWIRE_\w+ \d/.test(block));
  const exportsOf = (name) => WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(`clients/web/src/${name}`)));
  const exported = ["client.wasm", "director.wasm"].flatMap((file) => exportsOf(file).map(({ name }) => `${file}: ${name}`));
  return [...declarations.map(oneLine), ...exported.filter((line) => line.includes("tickwire_"))];
}

/** All of an entry point is public. Of the other modules, only what those lead to. */
const ENTRY_POINTS = ["target/types/tickwire.d.ts", "clients/web/src/rules.d.ts", "crates/tickwire-quickjs/js/testing.d.ts"];

export function javascript() {
  execFileSync("node_modules/.bin/tsc", ["-p", "clients/web", "--outDir", "target/types"]);
  const declared = [...new Set([...ENTRY_POINTS, ...filesIn("target/types", ".d.ts")])].flatMap((file) =>
    blocks(uncommented(read(file)), "").map((text) => ({ file, text, name: text.match(/(?:class|type|interface) (\w+)/)?.[1] })),
  );
  const reached = new Set(declared.filter(({ file }) => ENTRY_POINTS.includes(file)));
  for (const { file, text } of reached) {
    if (file !== ENTRY_POINTS[0] && ENTRY_POINTS.includes(file)) continue;
    const isNamed = (other) => other.name && /^target\/types\/[^/]+$/.test(other.file) && new RegExp(`\\b${other.name}\\b`).test(text);
    declared.filter(isNamed).forEach((other) => reached.add(other));
  }
  return [...reached].filter(({ text }) => !text.startsWith("import")).flatMap(({ file, text }) => {
    const [, head, indent, body] = text.match(/^((?:export )?(?:declare )?(?:class|interface|type) .*) \{\n+( +)([^]*)\n\};?\s*$/) ?? [];
    const members = head ? blocks(indent + body, indent).map(oneLine).filter((member) => !/^(#|private |protected )/.test(member)) : [];
    return (head ? members.map((member) => `${head} { ${member} }`) : [oneLine(text)]).map((line) => `${basename(file)}: ${line}`);
  });
}

export function gdscript() {
  return filesIn("clients/godot/addons/tickwire", ".gd").flatMap((file) => {
    const source = read(file);
    const name = file.endsWith("/tickwire.gd") ? "Tickwire" : source.match(/^class_name (\w+)/m)?.[1];
    // A hook begins with an underscore, as a private function does, but is documented.
    const declarations = source.match(/^((static )?func [a-z][^]*?(?=:$)|(?<=^##.*\n)(static )?func [^]*?(?=:$)|(@export\S* )?(var|signal) [a-z].*|extends .*)/gm);
    return name ? declarations.map((line) => `${name}: ${oneLine(line).replace(/(?<=var \w+: \S+) = .*|:$/, "")}`) : [];
  });
}

/** All of a member up to its body or its value, with a property's public accessors. */
function signature(member) {
  const [head] = member.match(/^(?:[=!]=(?=\()|[^(={;]|\((?:[^()]|\([^()]*\))*\)|\{ get;[^}]*\})+/);
  return head.replace(/ : (this|base)\(.*| async| (private|internal) set;|(?<=\})( \})+/g, "").trim();
}

export function csharp() {
  return filesIn("clients/unity/com.tickwire.client/Runtime", ".cs").flatMap((file) => {
    const types = blocks(uncommented(read(file)).replace(/^\s*\[.*\]$/gm, ""), " {4}").map((block) => block.trim());
    return types.filter((type) => type.startsWith("public")).flatMap((type) => {
      const [head, ...members] = blocks(type, " {8}").map(oneLine);
      const name = head.replace(/ \{.*|(,| :) (IUpdated|IVariable)| partial/g, "");
      const shown = name.includes(" enum ") ? members.map((member) => member.match(/\w+/)[0]) : members.filter((member) => /^(public|protected) /.test(member)).map(signature);
      return [name, ...shown.map((member) => `${name.match(/(?:class|struct|enum) (\w+)/)[1]}: ${member}`)];
    });
  });
}
