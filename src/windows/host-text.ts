/** Limits the length of text that comes from a host and ends up in reports. */
import * as z from 'zod';
import { maskPasswordsIn } from '../support/secret.js';
import { oneLine, shorten } from '../support/shorten.js';

const MAX_LENGTH = 2000;

/** A name, a code or a version. Cutting would change its meaning, so a longer one is refused. */
export const shortText = z.string().max(MAX_LENGTH);

export const errorText = z
  .string()
  .transform((text) => shorten(maskPasswordsIn(oneLine(text)), MAX_LENGTH));
