// Paths are from the repository's root, where `npm run lint` starts ESLint.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // Tests hand functions to the browser, too.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // A page's scripts share one scope. The type checker sees them together, and finds unknown names.
    files: ["web/**"],
    languageOptions: { sourceType: "script" },
    rules: {
      eqeqeq: "error",
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text.",
        })),
      ],
    },
  },
];
