import { fold } from '../../support/spelling.js';
import { WproxyError } from '../../support/errors.js';
import type { Field } from '../field.js';
import type { SourceValues } from './source.js';

/** The three variables among a map's keys. Each is undefined if the map has no key for it. */
export function variablesIn(map: Field): SourceValues {
  const noProxy = lookUp(map, 'NO_PROXY')?.text();
  return {
    httpProxy: lookUp(map, 'HTTP_PROXY')?.text(),
    httpsProxy: lookUp(map, 'HTTPS_PROXY')?.text(),
    noProxy: noProxy && [noProxy],
  };
}

/** Finds `HTTP_PROXY` also as `http_proxy`, `httpProxy` or `http-proxy`, provided that they agree. */
export function lookUp(map: Field, name: string): Field | undefined {
  const keys = map.keys().filter((key) => fold(key) === fold(name));
  const filled = keys.filter((key) => !map.get(key).absent);
  if (filled.length > 1 && new Set(filled.map((key) => map.get(key).text().value)).size > 1) {
    throw new WproxyError(
      'source-invalid',
      `${map.where}: ${filled.join(' and ')} differ`,
      'Give them the same value, or keep only one.',
    );
  }
  const key = filled[0] ?? keys[0];
  return key === undefined ? undefined : map.get(key);
}
