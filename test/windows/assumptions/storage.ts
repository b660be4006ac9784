import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { someOf } from '../../../src/support/count.js';
import { exposedPaths } from '../../../src/windows/antrea/access.js';
import type { RegistryValue, ShutdownPolicy } from '../../../src/windows/protocol.js';
import type { WinHttpProxy } from '../../../src/windows/types.js';
import { newAuthority } from '../../harness/support/pki.js';
import { type Assumption, NotShown } from '../assumption.js';
import type { NodeUnderTest } from '../node.js';
import { systemOf } from './powershell.js';

const SHARING_VIOLATION = '80070020';

function contentsOf(node: NodeUnderTest): string[] {
  return ['the older and longer content', node.planted].map((text) => btoa(text));
}

function scratchFolder(node: NodeUnderTest) {
  return node.once<Record<'dacl' | 'lockRefusal' | 'content' | 'missing', string | null>>(
    'scratch-folder',
    { contents: contentsOf(node) },
  );
}

function valuesOf(node: NodeUnderTest): RegistryValue[] {
  return [
    { name: 'a', kind: 'String', value: `http://user:${node.planted}%40ü@proxy.example` },
    { name: 'b', kind: 'ExpandString', value: '%SystemRoot%\\unexpanded' },
    { name: 'c', kind: 'MultiString', value: `A=${node.planted}\nB=two` },
    { name: 'd', kind: 'MultiString', value: 'A=alone' },
    { name: 'e', kind: 'String', value: '' },
  ];
}

function scratchKey(node: NodeUnderTest) {
  return node.once<{ values: RegistryValue[]; writtenSince: { before: boolean; after: boolean } }>(
    'scratch-key',
    { values: valuesOf(node) },
  );
}

function settingsOf(node: NodeUnderTest) {
  return node.once<
    ShutdownPolicy & { roots: string[]; intermediates: string[]; winhttp: WinHttpProxy }
  >('settings');
}

function requireSame(store: string, keys: ReadonlySet<string>, listed: readonly string[]): void {
  const unlisted = [...keys].filter((thumbprint) => !listed.includes(thumbprint));
  const unseen = listed.filter((thumbprint) => !keys.has(thumbprint));
  assert.ok(unseen.length === 0, `wproxy does not see these in ${store}: ${someOf(unseen)}.`);
  assert.ok(unlisted.length === 0, `Only wproxy sees these in ${store}: ${someOf(unlisted)}.`);
}

export const STORAGE: Assumption[] = [
  {
    id: 'windows-folder-closed',
    claim: 'Only administrators can create anything in %SystemRoot%, where the ledger lives',
    wineLacks: 'enforces no access rights',
    async check(node) {
      const settings = await settingsOf(node);
      assert.ok(settings.security.length > 0, 'Windows gave no access list.');
      const { systemRoot } = await systemOf(node);
      const open = exposedPaths(settings, `${systemRoot}\\wproxy`);
      const sids = open.flatMap(({ writers, owner }) => [...writers, ...(owner ? [owner] : [])]);
      assert.ok(sids.length === 0, `These accounts can too: ${sids.join(' ')}.`);
    },
  },
  {
    id: 'folder-protected',
    claim:
      'wproxy can limit a folder to administrators, and Windows reads that list back as it was set',
    wineLacks: 'enforces no access rights',
    async check(node) {
      const { dacl } = await scratchFolder(node);
      const entries = dacl?.replace(/^D:P(AI)?/, '');
      assert.ok(entries === '(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)', `The access list is ${dacl}.`);
    },
  },
  {
    id: 'file-replaced',
    claim: 'MoveFileEx replaces a file whole, and a missing file reads as missing',
    async check(node) {
      const { content, missing } = await scratchFolder(node);
      assert.ok(content === contentsOf(node).at(-1), 'The file holds something else.');
      assert.ok(missing === null, 'The draft is still there.');
    },
  },
  {
    id: 'file-lock',
    claim: 'A second writer gets a sharing violation from the lock file',
    async check(node) {
      const { lockRefusal } = await scratchFolder(node);
      assert.ok(lockRefusal === SHARING_VIOLATION, `It got ${lockRefusal ?? 'the lock'}.`);
    },
  },
  {
    id: 'registry-values',
    claim: 'Registry values keep their kind and their exact text, unexpanded',
    async check(node) {
      const { values } = await scratchKey(node);
      for (const sent of valuesOf(node)) {
        const found = values.find(({ name }) => name === sent.name);
        assert.ok(isDeepStrictEqual(found, sent), `A ${sent.kind} came back changed.`);
      }
    },
  },
  {
    id: 'registry-times',
    claim: 'Windows says when a registry key was last written, which verification: boot relies on',
    async check(node) {
      const { before, after } = (await scratchKey(node)).writtenSince;
      assert.ok(before && !after, `The time of a write is too ${before ? 'late' : 'early'}.`);
    },
  },
  {
    id: 'certificate-keys',
    claim:
      'The registry keys that wproxy reads hold all of LocalMachine\\Root and LocalMachine\\CA',
    async check(node) {
      const { roots, intermediates } = await settingsOf(node);
      // Opening a store may add to it, so an earlier reading will not do.
      const facts = await node.observe();
      requireSame('Root', facts.rootCertificates, roots);
      requireSame('CA', facts.intermediateCertificates, intermediates);
    },
  },
  {
    id: 'certificate-removal',
    claim:
      'Adding a certificate makes its registry key, and deleting that key removes it from the store',
    async check(node) {
      const { der, thumbprint } = await newAuthority(node.scratch, { days: 1 });
      const request = { certificate: { der, thumbprint } };
      const { hasKey } = await node.run<{ hasKey: boolean[] }>('scratch-store', request);
      assert.ok(hasKey[0], 'The certificate was added, but has no key.');
      assert.ok(!hasKey[1], 'Its key came back.');
    },
  },
  {
    id: 'winhttp-value',
    claim: "The undocumented registry value WinHttpSettings holds what WinHTTP's API reports",
    async check(node) {
      const { winhttp: decoded } = await node.facts();
      const { winhttp } = await settingsOf(node);
      assert.ok(decoded, 'wproxy cannot decode the value.');
      assert.ok(decoded.proxy === winhttp.proxy, 'wproxy decodes another proxy.');
      assert.ok(decoded.bypass === winhttp.bypass, 'wproxy decodes another bypass list.');
      if (winhttp.proxy === '') throw new NotShown('Both say that the node has no WinHTTP proxy.');
    },
  },
];

/** Comes last. */
export const NOTHING_LEFT: Assumption = {
  id: 'nothing-left',
  claim: 'No run of the suite has left anything under a scratch name',
  async check(node) {
    const { left } = await node.run<{ left: string[] }>('leftovers');
    assert.ok(left.length === 0, `Remove these by hand: ${left.join(', ')}.`);
  },
};
