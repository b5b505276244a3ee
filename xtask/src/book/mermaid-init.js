// Replaces mdbook-mermaid's script, which fails on theme buttons that mdBook 0.5 has renamed.

/** @returns {boolean} */
const isDark = () => document.documentElement.matches(".ayu, .coal, .navy");

/** @type {boolean} */
const drawnDark = isDark();
mermaid.initialize({ theme: drawnDark ? "dark" : "default" });

// A drawn diagram has lost its source, so only a reload can give it new colours.
new MutationObserver(() => {
    if (isDark() !== drawnDark) location.reload();
}).observe(document.documentElement, { attributeFilter: ["class"] });
