// Functions that measure, cut, pad and encode text. JSONata counts code points.
import { base64Of, binaryStringOf, fromBase64, fromBinaryString } from "../../../core/bytes.js";
import { base64Text } from "../../base64-text.js";
import { spend, spendOnText } from "../budget.js";
import { textOf } from "../plain-json.js";
import {
  ANY,
  accepts,
  type BuiltIn,
  builtIn,
  given,
  listOf,
  NUMBER,
  optional,
  orContext,
  STRING,
} from "./signature.js";

const SUBJECT = orContext(STRING);
const SURROGATE = /[\ud800-\udfff]/;

/** The text itself where each unit is a code point, which spares an array. */
function codePointsOf(text: string): string | string[] {
  spendOnText(text.length);
  if (!SURROGATE.test(text)) return text;
  spend(2 * text.length);
  return [...text];
}

function substring(text: string, start: number | undefined, length?: number): string {
  const points = codePointsOf(text);
  const from = points.length + given(start) < 0 ? 0 : given(start);
  if (length !== undefined && length <= 0) return "";
  const to = length === undefined ? undefined : (from < 0 ? points.length + from : from) + length;
  const part = points.slice(from, to);
  return typeof part === "string" ? part : part.join("");
}

function pad(text: string, width: number | undefined, filler?: string): string {
  const missing = Math.trunc(Math.abs(given(width))) - codePointsOf(text).length;
  if (missing <= 0) return text;
  spend(missing * (filler || " ").length);
  const repeated = (filler || " ").repeat(missing);
  const padding = repeated.length === missing ? repeated : substring(repeated, 0, missing);
  return given(width) > 0 ? text + padding : padding + text;
}

function join(texts: string[], separator = ""): string {
  spendOnText(texts.reduce((length, text) => length + text.length + separator.length, 0));
  return texts.join(separator);
}

/** `slowness` is how many times dearer the conversion can be than a copy, in time or in the size of its result. */
function conversion(slowness: number, convert: (text: string) => unknown): BuiltIn {
  return builtIn([SUBJECT], (text: string) => {
    spendOnText(text.length * slowness);
    return convert(text);
  });
}

export const TEXT_FUNCTIONS: Record<string, BuiltIn> = {
  string: builtIn([orContext(ANY), optional(accepts("boolean"))], textOf, { arity: 1 }),
  length: builtIn([SUBJECT], (text: string) => codePointsOf(text).length),
  substring: builtIn([SUBJECT, NUMBER, optional(NUMBER)], substring),
  pad: builtIn([SUBJECT, NUMBER, optional(STRING)], pad),
  join: builtIn([listOf("string"), optional(STRING)], join),
  lowercase: conversion(3, (text) => text.toLowerCase()),
  uppercase: conversion(3, (text) => text.toUpperCase()),
  trim: conversion(16, (text) => text.replace(/[ \t\n\r]+/g, " ").replace(/^ | $/g, "")),
  base64encode: conversion(2, (text) => base64Of(fromBinaryString(text))),
  base64decode: conversion(2, (text) => binaryStringOf(fromBase64(text))),
  base64text: conversion(2, base64Text),
  encodeUrlComponent: conversion(16, encodeURIComponent),
  encodeUrl: conversion(16, encodeURI),
  decodeUrlComponent: conversion(8, decodeURIComponent),
  decodeUrl: conversion(8, decodeURI),
};
