import js from "@eslint/js";

// tsc finds undefined names, and knows the globals of the browser and of the build.
export default [{ ignores: ["web/dist"] }, js.configs.recommended, { rules: { "no-undef": "off" } }];
