import type { FleetResult, HostResult } from '../results/types.js';
import { count } from '../support/count.js';
import { formatDuration } from '../support/duration.js';
import { certificateLine, changeLine } from './changes.js';
import {
  type Document,
  groupBy,
  line,
  type Line,
  marked,
  message,
  remedy,
  section,
  type Section,
  span,
  type Span,
  STATUS,
  STATUSES,
  table,
} from './document.js';
import { alike, hostItems, hostLabel, hostList, sameFor, SHORT_LIST } from './host-list.js';
import { pullLines } from './pulls.js';
import { reachLines } from './reach.js';
import { proofLines, serviceTable, serviceTroubles } from './services.js';

type View = Pick<FleetResult, 'command' | 'dryRun' | 'halted'>;
type Hosts = readonly [HostResult, ...HostResult[]];

const TITLE_LENGTH = 72;
const UNTOUCHED = span('nothing to undo', 'dim');

export function describeFleet(result: FleetResult): Document {
  const { command } = result;
  const hosts = STATUSES.flatMap((status) => result.hosts.filter((host) => host.status === status));
  const tested = hosts.filter(({ preflight }) => preflight);
  const [first, ...others] = groupBy(tested, ({ preflight }) => reachLines(preflight));
  // Where every tested host found the same, that is said once and not under each group.
  const shared = others.length === 0 ? first?.[0].preflight : undefined;
  const own = hosts.map((host) => (shared ? { ...host, preflight: undefined } : host));
  const groups = groupBy(own, (host) => {
    const problem = host.error ?? host.deferred;
    return [
      host.status,
      host.untouched,
      findings(host, result, false),
      host.error?.step,
      problem?.code,
      problem?.hint,
    ];
  });
  return {
    sections: [
      ...(command === 'verify' ? [...heldValues(result), ...foundCertificates(result)] : []),
      ...groups.map((group) => hostSection(group, result)),
      ...section(`Preflight on ${count(tested.length, 'host')}`, reachLines(shared)),
      ...section('Pods that block a drain', blockerLines(hosts)),
    ],
    summary: summaryOf(result),
  };
}

export function hostDetails(host: HostResult, view: View): Line[] {
  return [...findings(host, view, true), ...problemLines([host]), ...blockerLines([host])];
}

function heldValues({ desired, hosts }: FleetResult): Section[] {
  const anyCurrent = hosts.some((host) => host.services.some(({ state }) => state === 'current'));
  const title = anyCurrent ? 'Wanted values, held by each service marked current' : 'Wanted values';
  return section(title, table(Object.entries(desired)));
}

function foundCertificates({ certificates = [], hosts }: FleetResult): Section[] {
  if (!hosts.some(({ status }) => status === 'in-sync')) return [];
  return section('CAs found on every host that is in sync', certificates.map(certificateLine));
}

function hostSection(hosts: Hosts, view: View): Section {
  const [{ status, untouched }] = hosts;
  const lines = [...findings(hosts[0], view, hosts.length === 1), ...problemLines(hosts)];
  const items = hostItems(hosts);
  const names = items.join(', ');
  const title = (subject: string): Span[] => [
    span(`${subject}: `, 'strong'),
    untouched ? UNTOUCHED : STATUS[status],
  ];
  if (hosts.length === 1 || (hosts.length <= SHORT_LIST && names.length <= TITLE_LENGTH)) {
    return { title: title(names), lines };
  }
  const hidden = status === 'in-sync' && items.length > SHORT_LIST;
  const shown = hidden ? [`${items.slice(0, SHORT_LIST).join(', ')} and others`] : items;
  return { title: title(count(hosts.length, 'host')), lines: [hostList(shown, 'dim'), ...lines] };
}

function findings(host: HostResult, view: View, isAlone: boolean): Line[] {
  return [
    ...host.changes.map(changeLine),
    ...(view.command === 'verify' ? serviceTable(host, isAlone) : serviceTroubles(host)),
    ...reachLines(host.preflight),
    ...outcomeLines(host, view),
    ...pullLines(host),
    ...valuesBackLines(host),
    ...proofLines(host.services),
  ];
}

function valuesBackLines({ valuesBack, backTo }: HostResult): Line[] {
  if (!valuesBack) return backTo ? [line(`Goes back to revision ${backTo}.`, 'dim')] : [];
  const what = backTo ? `of revision ${backTo}` : 'from before the rollout';
  const text = `The values ${what} are back, as read from the host.`;
  return [marked(span('✓', 'good'), text, table(Object.entries(valuesBack)))];
}

function outcomeLines(host: HostResult, view: View): Line[] {
  const reasons = host.restartReasons.join(', ');
  if (host.restored) return [line(`${restartsOf(host)}The previous values were put back.`)];
  if (host.status === 'changed') return [doneLine(host)];
  if (host.restarted) return [line(restartsOf(host).trim())];
  if (willRestart(host, view)) return [line(`Will restart: ${reasons}.`, 'strong')];
  if (reasons !== '') return [line(`Needs a restart: ${reasons}.`)];
  const mendable = host.status === 'drift' && host.changes.length > 0;
  return mendable ? [line('No restart needed.', 'dim')] : [];
}

function restartsOf({ restarts }: HostResult): string {
  return restarts === 0 ? '' : `Restarted${restarts > 1 ? ` ${restarts} times` : ''}. `;
}

function doneLine(host: HostResult): Line {
  const { restarted, cameBack, changes } = host;
  // A running process shows its variables, but not which certificates it trusts.
  const shown = restarted || cameBack || changes.some(({ kind }) => kind === 'env');
  const verified = (shown ? host.services : [])
    .filter(({ state }) => state === 'current')
    .map(({ name }) => name);
  const how = restarted
    ? restartsOf(host).trim()
    : cameBack
      ? 'Came back from a restart that this run did not ask for.'
      : 'Done without a restart.';
  const claim = host.services.some(({ verification }) => verification === 'boot')
    ? 'Started on these values:'
    : 'Verified in the running';
  const proof = verified.length > 0 ? ` ${claim} ${verified.join(', ')}.` : '';
  return marked(span('✓', 'good'), how + proof);
}

function isPreview({ command, dryRun }: View): boolean {
  return command === 'diff' || dryRun === true;
}

function willRestart({ status, restartReasons, blockers }: HostResult, view: View): boolean {
  return (
    isPreview(view) &&
    !view.halted &&
    status === 'drift' &&
    restartReasons.length > 0 &&
    blockers.every(({ temporary }) => temporary)
  );
}

/** These hosts share a step and a remedy, but each cause may name its own host. */
function problemLines(hosts: Hosts): Line[] {
  const [{ error, deferred }] = hosts;
  const problem = error ?? deferred;
  if (problem === undefined) return [];
  const mark = error ? span('✗', 'bad') : span('!', 'warn');
  const lead = error ? `Failed at ${error.step}` : 'Deferred';
  const causeOf = (host: HostResult): string => (host.error ?? host.deferred ?? problem).message;
  if (hosts.every((host) => causeOf(host) === problem.message)) {
    return [message(mark, `${lead}: ${problem.message}`, remedy(problem))];
  }
  const each = alike(hosts, causeOf, wordsOf).map(([first, ...others]) =>
    message(
      span('·', 'dim'),
      `${hostLabel(first)}: ${causeOf(first)}`,
      sameFor(others.map(hostLabel)),
    ),
  );
  return [marked(mark, `${lead}:`, [...each, ...remedy(problem)])];
}

function wordsOf({ name, node, address, port }: HostResult): (string | null)[] {
  return [name, node, address, `${address}:${port}`];
}

/** A workload with a pod on every node is named once. */
function blockerLines(hosts: readonly HostResult[]): Line[] {
  const all = hosts.flatMap((host) => host.blockers.map((blocker) => ({ host, ...blocker })));
  const groups = groupBy(all, ({ pod, message: text, hint, temporary }) => [
    [text, hint].map((each) => each.replaceAll(pod, '')),
    temporary,
  ]);
  return groups.map(([{ host, pod, message: text, hint, temporary }, ...others]) =>
    message(
      span('!', 'warn'),
      `${hostLabel(host)}: ${text.includes(pod) ? '' : `${pod}: `}${text}`,
      [
        ...sameFor(others.map((other) => `${other.pod} on ${other.host.name}`)),
        ...(temporary ? [line('The drain will wait for this to pass.', 'dim')] : []),
        ...remedy({ hint }),
      ],
    ),
  );
}

function summaryOf(view: FleetResult): Span | null {
  const { result, hosts, error, deferred } = view;
  if (hosts.length === 0) return (error ?? deferred) ? null : span('There are no hosts.');
  const total = (test: (host: HostResult) => boolean): number => hosts.filter(test).length;
  const statuses = STATUSES.toReversed().flatMap((status) => {
    const amount = total((host) => host.status === status && !host.untouched);
    const isBack = status === 'in-sync' && view.command === 'rollback';
    const text = isBack ? 'already back' : status === 'drift' ? 'drifted' : STATUS[status].text;
    return amount === 0 ? [] : `${amount} ${text}`;
  });
  const untouched = total((host) => host.untouched === true);
  if (untouched > 0) statuses.push(`${untouched} with nothing to undo`);
  const coming = total((host) => willRestart(host, view));
  const done = total(({ restarted }) => restarted);
  const restarts = hosts.reduce((sum, host) => sum + host.restarts, 0);
  const sentences = [
    `${count(hosts.length, 'host')}: ${statuses.join(', ')}.`,
    coming > 0 && describeForecast(view, coming),
    isPreview(view) && view.halted && 'These settings are halted, so a sync will restart none.',
    done > 0 && `${done} restarted${restarts > done ? `, with ${restarts} restarts in all` : ''}.`,
    error !== undefined && 'The run failed.',
  ];
  return span(sentences.filter(Boolean).join(' '), STATUS[result].tone);
}

function describeForecast({ command, forecast }: FleetResult, restarts: number): string {
  const { canaries = 0, atOnce = 1, zones = 1, seconds = null } = forecast ?? {};
  const first = canaries > 1 ? `${canaries} canaries one by one` : '1 canary';
  const waves = `: ${first}, then up to ${atOnce} at a time${zones > 1 ? `, through ${zones} zones in turn` : ''}`;
  const how = atOnce > 1 ? waves : restarts > 1 ? ', one at a time' : '';
  const time =
    seconds === null
      ? ''
      : ` Based on past turns, that takes about ${formatDuration(seconds * 1000)}.`;
  return `A ${command === 'rollback' ? command : 'sync'} will restart ${restarts}${how}.${time}`;
}
