/**
 * The only way in which the page makes elements. Strings become text nodes, so a name from an app
 * is never parsed as markup.
 * @param {string} tag
 * @param {Record<string, string | false>} attributes Those that are false are left out.
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) {
      made.setAttribute(name, value);
    }
  }
  made.append(...children);
  return made;
}

/** @param {string} selector */
export function find(selector) {
  const found = document.querySelector(selector);
  if (!(found instanceof HTMLElement)) {
    throw new Error(`the page has no ${selector}`);
  }
  return found;
}

/**
 * Replaces only the children that differ, and keeps the keyboard's focus across the change.
 * @type {(selector: string, children: HTMLElement[]) => void}
 */
export function fill(selector, children) {
  const parent = find(selector);
  const focused = document.activeElement?.id;
  children.forEach((child, index) => {
    const old = parent.children[index];
    if (!old) {
      parent.append(child);
    } else if (!old.isEqualNode(child)) {
      old.replaceWith(child);
    }
  });
  while (parent.children.length > children.length) {
    parent.lastElementChild?.remove();
  }
  if (focused) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
}
