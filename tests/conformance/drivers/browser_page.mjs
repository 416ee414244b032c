// The half of the browser's driver that runs in the page.
import * as protobuf from "@bufbuild/protobuf";
import * as wire from "@bufbuild/protobuf/wire";
import { join } from "../../../clients/typescript/dist/web.js";
import { perform, sessionOperations, text } from "./typescript_sessions.mjs";

let server;

const operations = {
  ...sessionOperations(protobuf, (world, view, options) =>
    join(server.url, world, view, { ...options, ...server.options }),
  ),
  connect(url, keepaliveMs, _ca, _cert, _key, token, tokenFile) {
    operations.leave();
    const fromFile = () => globalThis.readTokenFile(text(tokenFile));
    const options = {
      keepaliveMs: Number(text(keepaliveMs)),
      token: tokenFile.length > 0 ? fromFile : text(token),
    };
    server = { url: text(url), options };
  },
};

globalThis.perform = (line) => perform(protobuf, wire, operations, line);
