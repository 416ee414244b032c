// Paths are from the top of the checkout.

import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  {
    rules: {
      "no-restricted-syntax": [
        "error",
        ...MARKUP.map((name) => ({
          selector: `Identifier[name="${name}"]`,
          message: "Names and messages from a server must stay text.",
        })),
      ],
    },
  },
];
