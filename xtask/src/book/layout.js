// What layout.css cannot do alone.

// A browser may break a line after any hyphen, which would cut a flag such as --max-steps in two.
for (const code of document.querySelectorAll("main code")) {
    const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
    /** @type {Text[]} */
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
        for (const flag of [...text.data.matchAll(/--[a-z][a-z-]*/g)].reverse()) {
            const range = new Range();
            range.setStart(text, flag.index);
            range.setEnd(text, flag.index + flag[0].length);
            range.surroundContents(Object.assign(document.createElement("span"), { className: "flag" }));
        }
    }
}

// Wrapping would jumble output whose columns are lined up with spaces.
for (const code of document.querySelectorAll("pre > code")) {
    code.classList.toggle("aligned", code.textContent.match(/^.*\S {2,}\S/gm)?.length > 1);
}

/** About as many characters as fit across a phone, and between two cells. */
const [PHONE_COLUMNS, GAP_COLUMNS] = [45, 4];

// On a phone, a wider table becomes a list, with a heading on each cell.
for (const table of document.querySelectorAll("main table")) {
    const rows = [...table.rows];
    const widths = [...rows[0].cells].map((_, column) =>
        Math.max(...rows.map((row) => row.cells[column].textContent.length)));
    const width = widths.reduce((sum, width) => sum + width + GAP_COLUMNS, 0);
    table.classList.toggle("long", width > PHONE_COLUMNS);
    for (const cell of table.querySelectorAll("td")) {
        cell.dataset.heading = rows[0].cells[cell.cellIndex].textContent;
    }
}

// Files are for looking things up. The book ends before them, and they are in no order.
const filesFolder = new URL(`${path_to_root}source/`, location).href;
for (const arrow of document.querySelectorAll(".nav-chapters, .mobile-nav-chapters")) {
    if ([location.href, arrow.href].some((address) => address.startsWith(filesFolder))) arrow.remove();
}
