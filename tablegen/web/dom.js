// Makes elements. Text only ever goes in as text, so nothing from a position or a file can become markup.

import { attempt } from "./trouble.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} made
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  fill(made, children);
  return made;
}

/**
 * Replaces an element's children, and gives the keyboard's focus back to the control that had it. If that is gone, the
 * element itself takes the focus, so that the next key works no other control.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
  if (!(focused instanceof HTMLElement) || focused === document.activeElement) return;
  const controls = [...parent.querySelectorAll("[data-key]")].filter((it) => it instanceof HTMLElement);
  const successor = controls.find((it) => it.dataset.key === focused.dataset.key);
  if (!successor) parent.setAttribute("tabindex", "-1");
  if (parent instanceof HTMLElement) (successor ?? parent).focus({ preventScroll: true });
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A button. With no action it is shown as disabled, but can keep the focus.
 * @param {string} label
 * @param {(() => unknown) | false} action
 * @param {Attributes} attributes
 */
export function button(label, action, attributes = {}) {
  const made = html("button", { type: "button", "data-key": label, "aria-disabled": !action, ...attributes }, label);
  if (action) made.addEventListener("click", () => attempt(action));
  return made;
}

/**
 * The picture that the server drew, whose text it has escaped.
 * @param {string} source
 */
export function picture(source) {
  const root = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  if (!(root instanceof SVGSVGElement)) throw new Error("the server's picture cannot be read");
  return document.importNode(root, true);
}
