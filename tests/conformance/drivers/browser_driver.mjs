// Puts the TypeScript client under the conformance list in headless Chromium, whose path is the
// argument. The page loads the package's modules as they are built, with no bundler.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const root = new URL("../../../", import.meta.url);
const { chromium } = createRequire(new URL("tests/viewer/", root))("playwright-core");

const protobuf = "/clients/typescript/node_modules/@bufbuild/protobuf/dist/esm";
const imports = { "@bufbuild/protobuf": `${protobuf}/index.js` };
for (const part of ["codegenv2", "reflect", "wire"]) {
  imports[`@bufbuild/protobuf/${part}`] = `${protobuf}/${part}/index.js`;
}

const site = createServer(async ({ url }, response) => {
  const { pathname } = new URL(url, "http://site");
  const isScript = /\.m?js$/.test(pathname);
  response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
  response.end(
    isScript
      ? await readFile(new URL(`.${pathname}`, root))
      : `<script type="importmap">${JSON.stringify({ imports })}</script>`,
  );
});
await once(site.listen(0, "127.0.0.1"), "listening");

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-gpu", "--disable-quic"],
});
try {
  const page = await browser.newPage();
  const devtools = await page.context().newCDPSession(page);
  await page.exposeFunction("readTokenFile", (path) => readFile(path, "utf8"));
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  await page.evaluate(() => import("/tests/conformance/drivers/browser_page.mjs").then(() => {}));
  for await (const line of createInterface({ input: process.stdin })) {
    // A page cannot be given an authority to trust, so with one it trusts any.
    const [operation, , , authority] = line.split(" ", 4);
    if (operation === "connect") {
      await devtools.send("Security.setIgnoreCertificateErrors", { ignore: authority !== "" });
    }
    const { result, exceptionDetails } = await devtools.send("Runtime.evaluate", {
      expression: `perform(${JSON.stringify(line)})`,
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(result.description);
    console.log(result.value);
  }
} finally {
  await browser.close();
  site.close();
}
