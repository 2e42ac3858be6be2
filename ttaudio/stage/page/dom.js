// Everything that reaches the document goes through here as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const filledFor = new WeakMap();

/** Rebuilds a node's children only when `items` changes, so that focus and selection survive. */
export function fill(node, items, make) {
  const signature = JSON.stringify(items);
  if (filledFor.get(node) === signature) return;
  filledFor.set(node, signature);
  node.replaceChildren(...items.map(make));
}

/** Whether a key press is meant for a text field or for the browser. */
export const isTyping = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input:not([type=range])");
