/** Group Policy's part in a shutdown, and that of wproxy's wrapper. */
import { FILES } from '../../../../src/windows/antrea/registration.js';
import { readSlots, toScript, TREES } from '../../../../src/windows/antrea/script-tree.js';
import { SYSTEM_ROOT, type Machine } from './machine.js';

export function shutdownScripts(machine: Machine): string[] {
  const keys = [...machine.keys].map(([path, values]) => ({ path, values }));
  return readSlots(keys, TREES[1], 'Shutdown')
    .flatMap(({ scripts }) => scripts.map(toScript))
    .filter(({ isPowerShell }) => isPowerShell)
    .map(({ path }) => path);
}

/** `onCleanup` gets the arguments of each call to Antrea's script. */
export function runShutdownScripts(
  machine: Machine,
  boot: string,
  onCleanup: (detail: string) => void,
): void {
  const wrapper = `${SYSTEM_ROOT}\\${FILES.wrapper}`;
  const settings = machine.file(`${SYSTEM_ROOT}\\${FILES.settings}`);
  if (!shutdownScripts(machine).includes(wrapper) || !machine.file(wrapper) || !settings) return;
  const { script, arguments: given } = JSON.parse(settings.toString());
  const text = machine.file(script);
  if (text) {
    const detected = text.includes('OVSRunMode')
      ? [{ name: 'OVSRunMode', value: 'container' }]
      : [];
    const named: { name: string; value: string | boolean }[] = given ?? detected;
    onCleanup(named.map(({ name, value }) => `-${name} ${asPowerShellPrints(value)}`).join(' '));
  }
  const marker = { boot, error: text ? null : `${script} does not exist` };
  machine.setFile(`${SYSTEM_ROOT}\\${FILES.marker}`, Buffer.from(JSON.stringify(marker)));
}

function asPowerShellPrints(value: string | boolean): string {
  if (typeof value === 'string') return value;
  return value ? 'True' : 'False';
}
