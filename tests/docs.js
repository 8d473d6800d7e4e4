// The docs' blocks of code, as the pages have them now.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";

const FENCED = /^( *)(```+|~~~+)(.*)\n([^]*?)^ *\2$/gm;
const pages = [...readdirSync("."), ...readdirSync("docs", { recursive: true }).map((name) => `docs/${name}`)];

/** `line` is that of the opening fence, and `lead` is the paragraph before it. */
export const blocks = pages.filter((page) => page.endsWith(".md")).flatMap((page) => {
  const text = readFileSync(page, "utf8");
  return [...text.matchAll(FENCED)].map(({ 1: indent, 3: language, 4: code, index }) => ({
    page,
    language,
    line: text.slice(0, index).split("\n").length,
    lead: text.slice(0, index).trimEnd().split("\n\n").at(-1),
    code: code.replaceAll(new RegExp(`^${indent}`, "gm"), ""),
  }));
});

/** The code of the one block, of that language and page, that has those words. It is to be run, so it must name no host. */
export function block(language, page, words = "") {
  const found = blocks.filter((it) => it.language === language && it.page === `docs/${page}` && it.code.includes(words));
  assert.equal(found.length, 1, `${page} has ${found.length} blocks of ${language} with "${words}"`);
  assert.doesNotMatch(found[0].code, /https?:|localhost|example\.com/);
  return found[0].code;
}

/** Replaces the first of each text, which must be there. */
export function edited(code, ...changes) {
  for (const [from, to] of changes) {
    assert.ok(code.includes(from), `"${from}" is no longer in:\n${code}`);
    code = code.replace(from, () => to);
  }
  return code;
}
