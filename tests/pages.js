// Ways to look at a page.

import { join } from "node:path";

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** Leaves a picture in the folder that SCREENSHOTS names, if it names one. */
export async function snap(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}
