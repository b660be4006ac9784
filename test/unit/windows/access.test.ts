import { expect } from 'chai';
import { exposedPaths, guardedPaths } from '../../../src/windows/antrea/access.js';
import { Machine } from '../../harness/sim/host/machine.js';
import { observePolicy } from '../../harness/sim/host/operations.js';
import { policyQuery } from '../../../src/windows/antrea/registration.js';

const SCRIPT = 'C:\\k\\antrea\\clean.ps1';
const [ADMINISTRATORS, USERS, SOMEONE] = ['S-1-5-32-544', 'S-1-5-32-545', 'S-1-5-21-1-2-3-1001'];
const [FULL, MODIFY, READ, ADD] = [0x1f01ff, 0x1301bf, 0x1200a9, 0x6];

type Entry = [sid: string, rights: number, flags?: number, type?: number];

function dwords(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer);
}

function sid(text: string): Buffer {
  const [authority, ...parts] = text.split('-').slice(2).map(Number);
  return Buffer.concat([Buffer.of(1, parts.length, 0, 0, 0, 0, 0, authority), dwords(...parts)]);
}

function descriptor(owner: string, entries: Entry[] | null): string {
  const aces = (entries ?? []).map(([account, rights, flags = 0, type = 0]) =>
    Buffer.concat([
      Buffer.of(type, flags, 8 + sid(account).length, 0),
      dwords(rights),
      sid(account),
    ]),
  );
  const header = dwords(0x80040001, 20, 0, 0, entries ? 20 + sid(owner).length : 0);
  return Buffer.concat([header, sid(owner), dwords(2, aces.length), ...aces]).toString('base64');
}

describe("access to Antrea's script", () => {
  const policy = { ...observePolicy(new Machine(), policyQuery(null)), login: 'S-1-5-21-9-1100' };

  it('is judged for the script and each folder but the root', () => {
    expect(guardedPaths('C:/k/antrea/clean.ps1')).to.eql([SCRIPT, 'C:\\k\\antrea', 'C:\\k']);
  });

  const cases: [string, string, string, Entry[] | null, string[]][] = [
    [
      'users who only read',
      SCRIPT,
      ADMINISTRATORS,
      [
        [ADMINISTRATORS, FULL],
        [USERS, READ],
      ],
      [],
    ],
    [
      'users who may modify',
      SCRIPT,
      ADMINISTRATORS,
      [
        ['S-1-5-18', FULL],
        [USERS, MODIFY],
      ],
      [USERS],
    ],
    [
      'a plain mkdir',
      'C:\\k\\antrea',
      ADMINISTRATORS,
      [
        [USERS, 2],
        [USERS, 4],
        ['S-1-3-0', FULL],
      ],
      [USERS],
    ],
    ['adding files further up', 'C:\\k', ADMINISTRATORS, [[USERS, ADD]], []],
    ['deleting further up', 'C:\\k', ADMINISTRATORS, [[USERS, MODIFY]], [USERS]],
    ['an entry for children only', 'C:\\k', ADMINISTRATORS, [[USERS, FULL, 0x0b]], []],
    ['a denial', SCRIPT, ADMINISTRATORS, [[USERS, FULL, 0, 1]], []],
    ['no access list', SCRIPT, ADMINISTRATORS, null, ['S-1-1-0']],
    ['an ordinary owner', SCRIPT, SOMEONE, [], [SOMEONE]],
    ['the SSH account', SCRIPT, policy.login, [[policy.login, FULL]], []],
  ];
  for (const [title, path, owner, entries, expected] of cases) {
    it(`${expected.length > 0 ? 'is open with' : 'stays closed with'} ${title}`, () => {
      const security = [{ path, descriptor: descriptor(owner, entries) }];
      const exposed = exposedPaths({ ...policy, security }, SCRIPT);
      expect(exposed.flatMap(({ writers, owner }) => [writers, owner ?? []].flat())).to.eql(
        expected,
      );
    });
  }
});
