import { capi } from './capi.js';
import { configMap } from './configmap.js';
import { env } from './env.js';
import { none } from './none.js';
import { openShift } from './openshift.js';
import type { Source } from './source.js';
import { staticValues } from './static.js';
import { tkg } from './tkg.js';

export const SOURCES: ReadonlyMap<string, Source> = new Map([
  ['static', staticValues],
  ['openshift', openShift],
  ['capi', capi],
  ['tkg', tkg],
  ['configmap', configMap],
  ['env', env],
  ['none', none],
]);

export const SOURCE_NAMES: readonly string[] = [...SOURCES.keys()];
