/**
 * The machine's WinHTTP proxy, which Windows Update and revocation checks use. A host has one, so
 * each list of values here is empty or has one item. Programs read it at each new session.
 */
import { DIRECT, serversOf } from '../../proxy/winhttp.js';
import { MASK } from '../../support/secret.js';
import type { HostFacts, WinHttpProxy } from '../../windows/types.js';
import type { Target } from '../target.js';
import type { WinHttpChange } from '../types.js';
import { actionFor, shown } from '../values.js';
import { mergeBy, type OwnedSetting } from './setting.js';
import { valueAfter } from './variables.js';

export const winhttp: OwnedSetting<'winhttp'> = {
  merge: mergeBy(() => 'winhttp'),
  // After a write that broke off, the old value and the new are both wproxy's.
  mergeOwned: mergeBy(({ written }) => canonical(written)),

  target({ proxy }, facts) {
    if (proxy.winhttp) return [proxy.winhttp];
    // If someone else has changed the value since, leave it.
    const ours = facts.ledger?.owned.winhttp.find(({ written }) => holds(facts, written));
    return ours ? [ours.original] : [];
  },

  owned({ proxy: { winhttp: written } }, facts) {
    const known = facts.ledger?.owned.winhttp[0];
    if (!written || (!known && holds(facts, written))) return [];
    return [{ written, original: known?.original ?? facts.winhttp ?? DIRECT }];
  },

  diff(target, facts) {
    const values = target.winhttp.filter((value) => !holds(facts, value));
    return {
      changes: values.map((value) => describe(facts.winhttp, value)),
      values,
      previous: values.map(() => facts.winhttp ?? DIRECT),
      restartReason: null,
    };
  },

  warnings(target, facts) {
    if (facts.winhttp === null) {
      const loss = target.winhttp.length > 0 ? ' wproxy replaces it, and cannot put it back.' : '';
      return [
        `The WinHTTP proxy setting cannot be read.${loss} See it with netsh winhttp show proxy.`,
      ];
    }
    return foreignProxy(target.winhttp[0] ?? facts.winhttp, target, facts);
  },

  destination(target, facts) {
    const value = target.winhttp[0] ?? facts.winhttp;
    if (target.owned.winhttp.length === 0 || !value) return { keys: [], shown: [] };
    return { keys: [canonical(value)], shown: [`WinHTTP ${masked(value.proxy) || 'direct'}`] };
  },
};

/** Windows goes direct by default, and that is no cause for a warning on every host. */
function foreignProxy({ proxy }: WinHttpProxy, target: Target, facts: HostFacts): string[] {
  const wanted = ['HTTP_PROXY', 'HTTPS_PROXY'].flatMap((name) =>
    serversOf(valueAfter(name, target, facts)),
  );
  if (serversOf(proxy).every((server) => wanted.includes(server))) return [];
  const remedy =
    wanted.length > 0
      ? 'Set proxy.winhttp: true to have wproxy manage it.'
      : 'To remove it, run netsh winhttp reset proxy on the host.';
  return [
    `The WinHTTP proxy is ${masked(proxy)}, which differs from HTTP_PROXY and HTTPS_PROXY. Windows Update and certificate revocation checks use it. ${remedy}`,
  ];
}

function holds(facts: HostFacts, value: WinHttpProxy): boolean {
  return facts.winhttp !== null && canonical(facts.winhttp) === canonical(value);
}

/** Both lists are compared as sets, ignoring case. */
function canonical({ proxy, bypass }: WinHttpProxy): string {
  const asSet = (list: string): string[] => [...new Set(list.toLowerCase().match(/[^\s;]+/g))];
  return JSON.stringify([asSet(proxy).sort(), asSet(bypass).sort()]);
}

function describe(found: WinHttpProxy | null, wanted: WinHttpProxy): WinHttpChange {
  const [before, after] = [found ? show(found) : '(unreadable)', show(wanted)];
  return {
    kind: 'winhttp',
    name: 'WinHTTP proxy',
    action: actionFor(before, after),
    before,
    after,
  };
}

function show({ proxy, bypass }: WinHttpProxy): string | null {
  if (proxy === '') return null;
  return bypass === '' ? masked(proxy) : `${masked(proxy)}, bypassing ${masked(bypass)}`;
}

/** Other tools store whole proxy URLs here, and a password may contain the list's separators. */
function masked(list: string): string {
  return list
    .replace(/^.*@/s, `${MASK}@`)
    .replace(
      /(\w+=)?([^\s;]+)/g,
      (_item, scheme: string | undefined, server: string) =>
        `${scheme ?? ''}${shown('HTTP_PROXY', server, false) ?? ''}`,
    );
}
