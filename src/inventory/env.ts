import type { InventoryReader } from './reader.js';
import { envValue } from './schema.js';
import type { ExtraVariable } from './types.js';
import { isMapping } from '../support/yaml/load.js';

/** Windows' limit for `name=value`. */
const MAX_LENGTH = 32_766;

/**
 * Variables that Windows sets. They are refused, or wproxy would overwrite and later remove them.
 */
const SYSTEM_VARIABLES = new Set(
  `ALLUSERSPROFILE APPDATA COMMONPROGRAMFILES COMMONPROGRAMFILES(X86) COMMONPROGRAMW6432
   COMPUTERNAME COMSPEC DRIVERDATA HOMEDRIVE HOMEPATH LOCALAPPDATA LOGONSERVER NUMBER_OF_PROCESSORS
   OS PATH PATHEXT PROCESSOR_ARCHITECTURE PROCESSOR_ARCHITEW6432 PROCESSOR_IDENTIFIER
   PROCESSOR_LEVEL PROCESSOR_REVISION PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432
   PSMODULEPATH PUBLIC SYSTEMDRIVE SYSTEMROOT TEMP TMP USERDNSDOMAIN USERDOMAIN USERNAME
   USERPROFILE WINDIR __PSLOCKDOWNPOLICY`.split(/\s+/),
);

export async function readEnv(reader: InventoryReader, data: unknown): Promise<ExtraVariable[]> {
  if (data === undefined) return [];
  if (!isMapping(data)) {
    reader.refuse(['env'], 'is not a map', 'Write one `NAME: value` per line, without dashes.');
    return [];
  }
  const variables: ExtraVariable[] = [];
  const names = new Set<string>();
  for (const [name, typed] of Object.entries(data)) {
    const fault = faultOfName(name, names);
    names.add(name.toUpperCase());
    if (fault) reader.refuse(['env', name], ...fault);
    const variable = fault ? undefined : await readVariable(reader, name, typed);
    if (variable) variables.push(variable);
  }
  return variables;
}

type Fault = readonly [cause: string, remedy: string];

function faultOfName(name: string, earlier: ReadonlySet<string>): Fault | undefined {
  const upper = name.toUpperCase();
  if (!/^[a-z_][\w.()-]{0,254}$/i.test(name)) {
    return ['is not a valid name', 'Use up to 255 letters, digits and _ . - ( ), no digit first.'];
  }
  if (/^(HTTPS?|NO)_PROXY$/.test(upper)) {
    return ['is a proxy variable', 'Set it under proxy: as httpProxy, httpsProxy or noProxy.'];
  }
  if (SYSTEM_VARIABLES.has(upper)) {
    return ['is set by Windows itself', 'Remove it: wproxy would replace its whole value.'];
  }
  if (earlier.has(upper)) {
    return ['differs from another name only by case', 'Keep one: to Windows they are the same.'];
  }
  return undefined;
}

async function readVariable(
  reader: InventoryReader,
  name: string,
  typed: unknown,
): Promise<ExtraVariable | undefined> {
  const at = ['env', name];
  if (typed === null) {
    reader.refuse(at, 'is empty', 'Give it a value, or delete the line to remove the variable.');
    return undefined;
  }
  const given = reader.parse(envValue, typed, at);
  const secret = typeof given === 'object';
  const value = secret ? await reader.secret(given, at) : given;
  if (value === undefined) return undefined;
  if (value.includes('\0')) {
    reader.refuse(at, 'holds a NUL character', 'Remove it: Windows would cut the value there.');
  } else if (name.length + 1 + value.length > MAX_LENGTH) {
    reader.refuse(at, 'is too long', 'Windows allows 32,766 characters for NAME=value.');
  }
  return { name, value, secret };
}
