// What a user does on the canvas, for tests.

export function stepNamed(page, id) {
  return page.getByRole("group", { name: id, exact: true });
}

export function portOf(page, id, name) {
  return stepNamed(page, id).getByRole("button", { name, exact: true });
}

/** The middle of what a locator finds; a point stays as it is. */
export async function middleOf(place) {
  if ("x" in place) return place;
  const { x, y, width, height } = await place.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

export async function drag(page, from, to) {
  const [start, end] = [await middleOf(from), await middleOf(to)];
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(start.x + 4, start.y + 4, { steps: 2 });
  await page.mouse.move(end.x, end.y, { steps: 4 });
  await page.mouse.up();
}

/** Takes the first match in the picker that is open. */
export async function pick(page, picker, words) {
  await page.getByRole("combobox", { name: picker }).waitFor();
  await page.keyboard.type(words);
  await page.keyboard.press("Enter");
}

export async function rename(page, id) {
  await page.keyboard.press("F2");
  await page.getByRole("application").getByRole("textbox").waitFor();
  await page.keyboard.type(id);
  await page.keyboard.press("Enter");
  await stepNamed(page, id).waitFor();
}

/** Saves, and gives the file without its positions. */
export async function saved({ page, read }, path = "job.xml") {
  await page.keyboard.press("Control+s");
  await page.getByRole("button", { name: "Saved" }).waitFor();
  return read(path).replace(/ *<layout>[^]*<\/layout>\r?\n/, "");
}
