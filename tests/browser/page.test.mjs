// Drives the page of `--html` in Chromium. RUSMV names the command, and CHROMIUM a browser that is not on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const LASSO = `MODULE main
VAR client : {idle, waiting, served}; clock : boolean; unrelated : 0..1;
ASSIGN
  init(client) := idle; next(client) := clock ? waiting : client;
  init(clock) := FALSE; next(clock) := !clock;
  unrelated := 0;
INVARSPEC NAME never_served := client != served
LTLSPEC NAME response := G (client = waiting -> F client = served)`;

const folder = mkdtempSync(join(tmpdir(), "rusmv-"));
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

// Runs `drive` on the page for a model. The page must raise no error and ask for no other file.
function pageTest(name, model, drive, options = {}) {
  test(name, async () => {
    const file = join(folder, "page.html");
    execFileSync(process.env.RUSMV, ["--html", file], { input: model, stdio: ["pipe", "ignore", "ignore"] });
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
    const [faults, address] = [[], pathToFileURL(file).href];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.url() === address || faults.push(request.url()));
    await page.goto(address);
    await drive(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const names = (page) => texts(page, "tr.variable th");
const step = async (page) => Number(await page.locator("thead th.current").textContent());
const row = (page, name) => texts(page, `tr:has(> th:text-is("${name}")) td`);

pageTest("a lasso opens at its failing step", LASSO, async (page) => {
  assert.equal(await page.locator("main h2:visible").textContent(), "false response");
  assert.equal(await step(page), 3);
  assert.deepEqual(await row(page, "client"), ["idle", "idle", "waiting", "waiting"]);
  assert.deepEqual(await row(page, "client = waiting"), ["FALSE", "FALSE", "TRUE", "TRUE"]);
  assert.deepEqual(await texts(page, "tr:has(.blamed) th"), ["F client = served"]);
  assert.equal(await page.locator(".marks .loop").count(), 2);
  assert.deepEqual(await texts(page, ".picture rect.current + text"), ["waiting, FALSE"]);
});

pageTest("the keyboard steps, filters and chooses a property", LASSO, async (page) => {
  const moves = { Home: 1, ArrowRight: 2, f: 3, End: 4, ArrowLeft: 3 };
  for (const [key, wanted] of [...Object.entries(moves), ["ArrowRight", 4], ["ArrowRight", 3]]) {
    await page.keyboard.press(key);
    assert.equal(await step(page), wanted, key);
  }
  assert.deepEqual(await names(page), ["client", "clock"]);
  await page.keyboard.press("/");
  await page.keyboard.type("UNREL");
  assert.deepEqual(await names(page), ["unrelated"]);
  await page.locator("nav a[aria-current]").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.locator("main h2:visible", { hasText: "true never_served" }).waitFor();
  assert.equal(await page.locator("table:visible, .picture .visited").count(), 0);
});

pageTest("the mouse picks a step, the variables and the view", LASSO, async (page) => {
  await page.locator("thead th", { hasText: "2" }).click();
  assert.equal(await step(page), 2);
  await page.getByLabel("Variables to show").selectOption("named");
  assert.deepEqual(await names(page), ["client"]);
  await page.getByLabel("View").selectOption("timeline");
  assert.deepEqual(await texts(page, "tr.variable td span"), ["idle", "waiting"]);
});

pageTest("the theme follows the system, and can be switched", LASSO, async (page) => {
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper(), "rgb(15, 20, 26)");
  await page.getByRole("button", { name: "Light / dark" }).click();
  assert.equal(await paper(), "rgb(255, 255, 255)");
}, { colorScheme: "dark" });

pageTest("without scripts, every verdict is shown", LASSO, async (page) => {
  assert.deepEqual(await texts(page, "main h2:visible"), ["false response", "true never_served"]);
}, { javaScriptEnabled: false });

const peterson = readFileSync(new URL("../../nusmv-examples/peterson.smv", import.meta.url));
pageTest("a process model shows who moves", peterson, async (page) => {
  const movers = await row(page, "_process_selector_");
  assert.ok(movers.includes("left") && movers.includes("right"));
  assert.equal(await page.locator(".picture rect[rx]").count(), 20);
});

const MARKUP = `MODULE main
VAR "</script><b>" : {"<!--<script>", "<b>"};
ASSIGN init("</script><b>") := "<!--<script>"; next("</script><b>") := "<b>";
INVARSPEC NAME "</h2><b>" := "</script><b>" != "<b>"`;
pageTest("names stay text", MARKUP, async (page) => {
  assert.deepEqual(await names(page), ['"</script><b>"']);
  assert.deepEqual(await texts(page, "tr.variable td"), ['"<!--<script>"', '"<b>"']);
  assert.deepEqual(await texts(page, ".picture rect[rx] + text"), ['"<!--<script>"', '"<b>"']);
  assert.equal(await page.locator("b").count(), 0);
});

const bits = Array.from({ length: 499 }, (_, bit) => `VAR b${bit} : boolean; ASSIGN b${bit} := tick > ${2 * bit};`);
const LARGE = `MODULE main
VAR tick : 0..999; ASSIGN init(tick) := 0; next(tick) := tick < 999 ? tick + 1 : tick;
${bits.join("\n")}
INVARSPEC tick < 999`;
pageTest("of 1,000 steps and 500 variables, only what is in view is drawn", LARGE, async (page) => {
  assert.equal(await step(page), 1000);
  assert.deepEqual(await names(page), ["tick"]);
  await page.getByLabel("Variables to show").selectOption("all");
  assert.ok((await page.locator("td").count()) < 1500);
  await page.locator(".grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await page.locator("tr.variable th", { hasText: "b498" }).waitFor();
  assert.equal((await texts(page, "thead th"))[2], "1");
  await page.getByRole("slider").fill("500");
  assert.equal(await step(page), 500);
  assert.equal((await row(page, "b498"))[0], "FALSE");
});
