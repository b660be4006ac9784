import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { type Assumption, NotShown } from '../assumption.js';
import type { NodeUnderTest } from '../node.js';
import { spellingsOf } from '../spellings.js';

export interface System {
  isWine: boolean;
  windows: string;
  powerShell: string;
  sshd: string | null;
  shell: string | null;
  systemRoot: string;
  echo: unknown;
}

/** Shapes that 5.1 is known to mangle, and far more text than sshd's pipe holds. */
const ECHO = {
  long: 'host.example,'.repeat(5000),
  text: 'p@ss "quoted" \\ $(exit) `n %PATH% ‘ü€’ 日本 😀\r\n\t\u0001',
  lists: [[], ['one'], [[1, 2]], null],
  others: { empty: '', date: '2030-01-07T12:00:00Z', large: 2 ** 40, no: false },
};

export function systemOf(node: NodeUnderTest): Promise<System> {
  return node.once('system', { echo: ECHO });
}

/** Nothing else can be tried where this fails. */
export const SCRIPTS_RUN: Assumption = {
  id: 'scripts-run',
  claim: 'sshd starts a 64-bit PowerShell as an administrator, and passes it 90 kB of input',
  check: async (node) => void (await systemOf(node)),
};

export const POWERSHELL: Assumption[] = [
  {
    id: 'powershell-5.1',
    claim: 'powershell.exe is Windows PowerShell 5.1',
    wineLacks: 'runs PowerShell 7 in its place',
    async check(node) {
      const { powerShell } = await systemOf(node);
      assert.ok(powerShell.startsWith('5.1.'), `It is ${powerShell}.`);
    },
  },
  {
    id: 'data-intact',
    claim: 'Data comes back from the scripts exactly as it was sent',
    async check(node) {
      const echo = Object((await systemOf(node)).echo);
      for (const [key, sent] of Object.entries(ECHO)) {
        const got = JSON.stringify(echo[key])?.slice(0, 200);
        assert.ok(isDeepStrictEqual(echo[key], sent), `The sample "${key}" came back as ${got}.`);
      }
    },
  },
  {
    id: 'observe',
    claim:
      "The script behind wproxy diff runs, and security software lets it read the node's state",
    check: async (node) => void (await node.facts()),
  },
];

/** Comes after the checks that carry the planted password. */
export const LOGS_CLEAN: Assumption = {
  id: 'logs-clean',
  claim: "PowerShell's event logs hold no password that the scripts were given",
  wineLacks: 'has no event log',
  async check(node) {
    const request = {
      texts: spellingsOf(node.planted),
      withinMs: Date.now() - node.startedAt + 60_000,
    };
    const { logsModules, events, leaks } = await node.run<{
      logsModules: boolean;
      events: number;
      leaks: number[];
    }>('logs', request);
    assert.ok(leaks.length === 0, `Events with these ids hold it: ${[...new Set(leaks)]}.`);
    if (events === 0) throw new NotShown('PowerShell logged nothing.');
    if (!logsModules) throw new NotShown(`${events} events are clean, but module logging is off.`);
  },
};
