// Each part of the page is described afresh from the flight's state, and `patch` makes the document agree.
// Elements are kept, so the focus stays. Text only ever becomes text nodes, never markup.

const SVG = "http://www.w3.org/2000/svg";
const ANSWER_MS = 700;

export function h(tag, attributes = {}, ...children) {
  return { tag, attributes, children };
}

export function patch(parent, children) {
  const wanted = [children].flat(Infinity).filter((child) => child || child === 0);
  const ids = new Set(wanted.map((child) => child.attributes?.id));
  for (const node of [...parent.childNodes]) if (node.id && !ids.has(node.id)) node.remove();
  wanted.forEach((child, place) => {
    let node = parent.childNodes[place];
    if (!fits(node, child)) node = parent.insertBefore(create(parent, child), node ?? null);
    if (child.tag) update(node, child);
    else if (node.data !== String(child)) node.data = child;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function fits(node, child) {
  if (!child.tag) return node?.nodeType === Node.TEXT_NODE;
  return node?.localName === child.tag && node.id === (child.attributes.id ?? "");
}

function create(parent, child) {
  if (!child.tag) return document.createTextNode("");
  const drawn = child.tag === "svg" || parent.namespaceURI === SVG;
  return drawn ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag);
}

function update(node, { attributes: { value, ...attributes }, children }) {
  const before = node.described ?? {};
  for (const name of Object.keys({ ...before, ...attributes })) {
    const setting = attributes[name];
    if (setting === before[name]) continue;
    if (name.startsWith("on")) node[name] = setting;
    else if (setting == null || setting === false) node.removeAttribute(name);
    else node.setAttribute(name, setting);
  }
  node.described = attributes;
  patch(node, children);
  const edited = performance.now() < (node.editedUntil ?? 0);
  if (value !== undefined && !edited && node.value !== String(value)) node.value = value;
}

// A control shows the world's value, except while it is edited and until the world has had time to answer.
export function protectEdits(redraw) {
  const asksWorld = (event) => event.target.hasAttribute?.("data-world");
  addEventListener("input", (event) => asksWorld(event) && (event.target.editedUntil = Infinity), true);
  for (const name of ["change", "focusout"]) {
    addEventListener(
      name,
      (event) => {
        if (!asksWorld(event)) return;
        event.target.editedUntil = performance.now() + ANSWER_MS;
        setTimeout(redraw, ANSWER_MS + 10);
      },
      true,
    );
  }
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

// `options` are values, or pairs of a value and its label.
export function select(label, options, value, choose, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const onchange = (event) => choose(event.target.value);
  const items = pairs.map(([key, text]) => h("option", { value: key, "data-value": key }, text));
  return h("select", { "aria-label": label, value: value ?? "", onchange, ...attributes }, items);
}

export function card(id, title, aside, ...content) {
  return h("section", { id }, h("h2", {}, h("span", {}, title), h("span", {}, aside)), content);
}

export function tableRow(label, value, style = null, ...more) {
  return h("tr", {}, h("th", {}, label), h("td", { class: style }, value), more);
}

export function controlRow(label, ...controls) {
  return h("div", { class: "row", role: "group", "aria-label": label }, h("span", {}, label), controls);
}
