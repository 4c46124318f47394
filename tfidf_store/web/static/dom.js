// Builds elements. A string always becomes a text node, so a document's text is never read as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of [children].flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fragment(...children) {
  return filled(document.createDocumentFragment(), {}, children);
}

/** Turns the API's [text, isMatch] pairs into text with marks. */
export function marked(parts) {
  return parts.map(([text, isMatch]) => (isMatch ? html("mark", {}, text) : text));
}
