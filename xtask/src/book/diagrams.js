// Draws the diagrams, in the page's theme and in a shape that suits its width.

/** A diagram that would shrink by more than this is drawn again, more tightly. */
const LEAST_SCALE = 0.85;

/** Mermaid's settings for a narrow page: small gaps, and labels that wrap. */
const TIGHT = {
    flowchart: { nodeSpacing: 14, rankSpacing: 30, padding: 6, wrappingWidth: 110, diagramPadding: 2 },
    sequence: { wrap: true, width: 104, actorMargin: 8, diagramMarginX: 2, wrapPadding: 4 },
};

// Left to itself, Mermaid would read each block as HTML, and replace it.
mermaid.initialize({ startOnLoad: false });

let drawings = 0;

/**
 * @param {string} source
 * @param {object} settings
 * @returns {Promise<{svg: string, width: number}>}
 */
async function drawing(source, settings) {
    mermaid.initialize({ startOnLoad: false, ...settings });
    const { svg } = await mermaid.render(`diagram-${drawings++}`, source);
    return { svg, width: Number(svg.match(/viewBox="\S+ \S+ (\S+)/)[1]) };
}

/**
 * Draws a diagram as it was written if that fits, or else in its narrowest shape.
 * @param {HTMLElement} block
 * @param {string} source
 * @param {string} theme
 * @returns {Promise<void>}
 */
async function draw(block, source, theme) {
    const downwards = source.replace(/^(\s*(?:flowchart|graph)) (?:LR|RL)/, "$1 TD");
    let best = await drawing(source, { theme });
    for (const shape of new Set([source, downwards])) {
        if (best.width * LEAST_SCALE <= block.clientWidth) break;
        const tight = await drawing(shape, { theme, ...TIGHT });
        if (tight.width < best.width) best = tight;
    }
    block.shadowRoot.innerHTML = best.svg;
}

/** @type {Promise<void>} Mermaid's settings are global, so it draws one diagram at a time. */
let queue = Promise.resolve();

for (const written of document.querySelectorAll(".mermaid")) {
    // A search puts <mark> tags around its words. They leave an element's text as it was, and
    // cannot reach into a shadow root.
    const source = written.textContent;
    const block = Object.assign(document.createElement("div"), { className: "mermaid" });
    block.attachShadow({ mode: "open" });
    written.replaceWith(block);

    let drawnFor = "";
    const update = () => {
        queue = queue.then(async () => {
            const theme = document.documentElement.matches(".ayu, .coal, .navy") ? "dark" : "default";
            const wanted = `${theme} ${block.clientWidth}`;
            if (wanted === drawnFor) return;
            drawnFor = wanted;
            await draw(block, source, theme).catch(reportError);
        });
    };
    update();
    new ResizeObserver(update).observe(block);
    new MutationObserver(update).observe(document.documentElement, { attributeFilter: ["class"] });
}

// The diagrams change the page's height after the browser has scrolled to the reader's place.
const placeKey = `place ${location.pathname}`;
addEventListener("pagehide", () => sessionStorage.setItem(placeKey, scrollY));
if (document.querySelector(".mermaid")) {
    const hasReturned = performance.getEntriesByType("navigation")[0].type !== "navigate";
    const place = sessionStorage.getItem(placeKey);
    queue.then(() => {
        if (hasReturned && place) scrollTo(0, Number(place));
        else document.querySelector(":target")?.scrollIntoView();
    });
}

// mdBook's page for printing asks to print as soon as it has loaded.
const printNow = window.print.bind(window);
window.print = () => queue.then(printNow);
