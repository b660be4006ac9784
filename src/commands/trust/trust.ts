import pLimit from 'p-limit';
import type { HostKeyResult, TrustResult } from '../../report/types.js';
import type { Reporter } from '../../results/events.js';
import { unreachable } from '../../ssh/failures.js';
import type { HostKeyReader, PresentedKey, Recording, SshTarget } from '../../ssh/types.js';
import { withDeadline, type Clock } from '../../support/clock.js';
import { count } from '../../support/count.js';
import { formatDuration } from '../../support/duration.js';
import { formatEndpoint } from '../../support/endpoint.js';
import { hasCode, toProblem, type Problem } from '../../support/errors.js';

export interface TrustRequest {
  readonly hosts: readonly { readonly name: string; readonly target: SshTarget }[];
  readonly reader: HostKeyReader;
  /** If given, no other key is recorded. */
  readonly fingerprints?: ReadonlySet<string>;
  readonly confirm: (question: string, preview: TrustResult) => Promise<boolean>;
  readonly parallel: number;
  readonly clock: Clock;
  readonly report: Reporter;
}

/** A host or a jump host. */
interface Stop {
  readonly name: string;
  readonly target: SshTarget;
  /** The jump host through which wproxy reaches it. */
  readonly behind: Stop | undefined;
  found?: Omit<HostKeyResult, 'name' | 'address' | 'port'>;
}

const DECLINED: Problem = {
  code: 'declined',
  message: 'You did not confirm, so the unknown keys were not recorded',
  hint: 'Answer y at a terminal, or give --fingerprints FILE, or --yes to record them unchecked.',
};

/** Records new host keys. Jump hosts come first, because wproxy must trust one to use it. */
export async function trust(request: TrustRequest): Promise<TrustResult> {
  const stops = stopsOf(request.hosts);
  for (let next = reachable(stops); next.length > 0; next = reachable(stops)) {
    const unknown = await readKeys(request, next);
    if (unknown.length === 0) continue;
    const question = `Record ${count(unknown.length, 'host key')}?`;
    if (!(await request.confirm(question, resultOf(next)))) {
      return { ...resultOf(stops), deferred: DECLINED };
    }
    await pLimit(request.parallel).map(unknown, async ({ stop, recording }) => {
      try {
        await recording.record();
        stop.found = { ...stop.found, status: 'recorded' };
      } catch (error) {
        stop.found = { ...stop.found, status: 'failed', error: toProblem(error) };
      }
    });
  }
  return resultOf(stops);
}

function stopsOf(hosts: TrustRequest['hosts']): Stop[] {
  const jumps = new Map<string, Stop>();
  const jumpStop = (target: SshTarget | undefined): Stop | undefined => {
    if (!target) return undefined;
    const id = JSON.stringify(target);
    const name = `jump host ${formatEndpoint(target)}`;
    if (!jumps.has(id)) jumps.set(id, { name, target, behind: jumpStop(target.jump) });
    return jumps.get(id);
  };
  const stops = hosts.map((host) => ({ ...host, behind: jumpStop(host.target.jump) }));
  return [...jumps.values(), ...stops];
}

function reachable(stops: readonly Stop[]): Stop[] {
  const isTrusted = ({ found }: Stop): boolean =>
    found?.status === 'known' || found?.status === 'recorded';
  return stops.filter(({ found, behind }) => !found && (!behind || isTrusted(behind)));
}

/** Reads each host's key, and returns the hosts whose keys may be recorded. */
async function readKeys(
  request: TrustRequest,
  stops: readonly Stop[],
): Promise<{ stop: Stop; recording: Recording }[]> {
  const { parallel, report, fingerprints } = request;
  let done = 0;
  const progress = (): void =>
    report({ type: 'activity', text: 'Reading host keys', done, total: stops.length });
  progress();
  const unknown = await pLimit(parallel).map(stops, async (stop) => {
    try {
      const { recording, ...key } = await readKey(request, stop.target);
      if (!recording) stop.found = { ...key, status: 'known' };
      else if (fingerprints?.has(key.fingerprint) === false) {
        stop.found = { ...key, status: 'failed', error: unlisted(key) };
      } else {
        stop.found = { ...key, status: 'unknown', place: recording.place };
        return [{ stop, recording }];
      }
    } catch (error) {
      stop.found = { status: 'failed', error: toProblem(error) };
    } finally {
      done += 1;
      progress();
    }
    return [];
  });
  return unknown.flat();
}

/** A host has one key of each type. The list may name any of them, so try each type. */
async function readKey(request: TrustRequest, target: SshTarget): Promise<PresentedKey> {
  const { reader, clock, fingerprints } = request;
  const ms = target.connectTimeoutMs;
  const expired = (): Error => unreachable(target, `no answer in ${formatDuration(ms)}`);
  const read = (unwantedTypes: readonly string[]): Promise<PresentedKey> =>
    withDeadline(clock, { ms, expired }, (signal) =>
      reader.readHostKey(target, unwantedTypes, signal),
    );
  const first = await read([]);
  const tried: string[] = [];
  for (let key: PresentedKey | null = first; key && !tried.includes(key.type);) {
    if (!key.recording || !fingerprints || fingerprints.has(key.fingerprint)) return key;
    tried.push(key.type);
    key = await read(tried).catch((error: unknown) => {
      if (hasCode(error, 'ssh-incompatible')) return null;
      throw error;
    });
  }
  return first;
}

function unlisted({ fingerprint }: PresentedKey): Problem {
  return {
    code: 'ssh-host-key-unknown',
    message: `The list of fingerprints has no key of this host. The host presents ${fingerprint}`,
    hint: "Someone may be intercepting the connection. Add that fingerprint only if it is the host's own.",
  };
}

function resultOf(stops: readonly Stop[]): TrustResult {
  const keys = stops.map(({ name, target: { address, port }, found }): HostKeyResult => ({
    name,
    address,
    port,
    ...(found ?? { status: 'not-read' }),
  }));
  const any = (wanted: HostKeyResult['status']): boolean =>
    keys.some(({ status }) => status === wanted);
  const settled = any('recorded') ? 'changed' : 'in-sync';
  const result = any('failed') ? 'failed' : any('unknown') ? 'deferred' : settled;
  return { command: 'trust', result, warnings: [], keys };
}
