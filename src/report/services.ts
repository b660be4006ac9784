import { isDeepStrictEqual } from 'node:util';
import { overrideRemedy } from '../plan/service-problem.js';
import type { ServiceDifference, ServiceVerdict } from '../plan/types.js';
import type { HostResult } from '../results/types.js';
import { delimited, entriesBetween } from './changes.js';
import { groupBy, line, remedy, span, table, widest, type Line, type Span } from './document.js';

const STATES: Readonly<Record<ServiceVerdict['state'], { mark: string; word: Span }>> = {
  current: { mark: '✓', word: span('current', 'good') },
  stale: { mark: '!', word: span('stale', 'warn') },
  overridden: { mark: '!', word: span('overridden', 'warn') },
  'not-running': { mark: '✗', word: span('not running', 'bad') },
  unreadable: { mark: '✗', word: span('unreadable', 'bad') },
};

/** Every service, with the processes that were read. Only a single host's have ids to show. */
export function serviceTable({ services, changes }: HostResult, withIds: boolean): Line[] {
  const nameWidth = widest(services.map(({ name }) => name));
  const stateWidth = widest(services.map(({ state }) => STATES[state].word.text));
  const isNews = ({ variable, holds, overriddenBy }: ServiceDifference): boolean =>
    overriddenBy !== undefined ||
    !changes.some(
      ({ kind, name, before }) => kind === 'env' && name === variable && before === holds,
    );
  const explained = services.map(({ state, detail, differences }) =>
    state === 'current' ? [] : explanation(detail, differences.filter(isNews)),
  );
  return services.map((service, index) => {
    const { mark, word } = STATES[service.state];
    const processes = service.processes.map(({ name, pid }) =>
      withIds ? `${name} (pid ${pid})` : name,
    );
    const own = explained[index] ?? [];
    const twin = services.find((_, at) => at < index && isDeepStrictEqual(explained[at], own));
    return {
      mark: span(mark, word.tone),
      spans: [
        span(service.name.padEnd(nameWidth + 2)),
        span(word.text.padEnd(stateWidth + 2), word.tone),
        span(processes.join(', '), 'dim'),
      ],
      details: twin && own.length > 0 ? [line(`the same as ${twin.name}`, 'dim')] : own,
    };
  });
}

/** The services that are not current, unless the host's changes explain that. */
export function serviceTroubles({ services, changes }: HostResult): Line[] {
  const changing = new Set(changes.map(({ name }) => name.toUpperCase()));
  const troubled = services.flatMap(({ name, state, detail, differences }) => {
    const unexplained = differences.filter(
      ({ variable, overriddenBy }) =>
        overriddenBy !== undefined || !changing.has(variable.toUpperCase()),
    );
    const isExplained = state === 'stale' && differences.length > 0 && unexplained.length === 0;
    if (state === 'current' || isExplained) return [];
    return { name, state, details: explanation(detail, unexplained) };
  });
  return groupBy(troubled, ({ state, details }) => [state, details]).map((group) => {
    const { mark, word } = STATES[group[0].state];
    const names = group.map(({ name }) => name).join(', ');
    return {
      mark: span(mark, word.tone),
      spans: [span(`${names}: `), word],
      details: group[0].details,
    };
  });
}

export function proofLines(services: readonly ServiceVerdict[]): Line[] {
  const byBoot = services.some(({ verification }) => verification === 'boot');
  return byBoot ? [line('Weaker proof (verification: boot): no process was read.', 'dim')] : [];
}

function explanation(
  detail: string | undefined,
  differences: readonly ServiceDifference[],
): Line[] {
  const blamed = differences.some(({ overriddenBy }) => overriddenBy !== undefined);
  return [
    ...(detail === undefined ? [] : [line(detail)]),
    ...differences.map(differenceLine),
    ...(blamed
      ? remedy({ hint: `A restart does not fix an override. ${overrideRemedy(differences)}` })
      : []),
  ];
}

function differenceLine({ variable, holds, wanted, overriddenBy }: ServiceDifference): Line {
  const entries = entriesBetween(holds, wanted);
  const rows: [string, string | null][] = entries
    ? Object.entries({ lacks: entries.added, 'also holds': entries.removed })
        .filter(([, items]) => items.length > 0)
        .map(([name, items]) => [name, items.join(', ')])
    : [
        ['holds', holds === null ? null : delimited(holds)],
        ['wanted', holds === wanted ? 'another password or secret' : wanted],
      ];
  if (overriddenBy !== undefined) rows.push(['set by', overriddenBy]);
  return { spans: [span(variable)], details: table(rows) };
}
