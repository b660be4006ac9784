import { count } from '../support/count.js';
import {
  groupBy,
  line,
  list,
  message,
  problemLine,
  remedy,
  section,
  span,
  table,
  widest,
  type Document,
  type Line,
  type Section,
  type Span,
} from './document.js';
import { abridged, alike, sameFor } from './host-list.js';
import {
  type Check,
  type DoctorResult,
  PROXY_IN_USE,
  type ServiceFetch,
  type UrlResult,
} from './types.js';

const OUTCOMES: Readonly<Record<Check['outcome'], Span>> = {
  pass: span('ok  ', 'good'),
  warn: span('warn', 'warn'),
  fail: span('FAIL', 'bad'),
};

const LONGEST_SUBJECTS = 40;

type Checks = readonly [Check, ...Check[]];

/** Failures come first, and hosts with the same finding share one line. */
export function describeDoctor({ checks }: DoctorResult): Document {
  if (checks.length === 0) return { sections: [], summary: null };
  const having = (outcome: Check['outcome']): Check[] =>
    checks.filter((check) => check.outcome === outcome);
  const [failed, warned] = [having('fail').length, having('warn').length];
  const passes = groupBy(having('pass'), ({ name }) => name).map((group) => ({
    ...passLine(group),
    minor: failed + warned > 0,
  }));
  const parts = [
    failed > 0 && `${failed} failed`,
    warned > 0 && count(warned, 'warning'),
    `${having('pass').length} passed`,
  ];
  const worst = failed > 0 ? 'fail' : warned > 0 ? 'warn' : 'pass';
  return {
    sections: [...findingSections(checks), ...untitled(passes)],
    summary: span(
      `${count(checks.length, 'check')}: ${parts.filter(Boolean).join(', ')}.`,
      OUTCOMES[worst].tone,
    ),
  };
}

export function findingSections(checks: readonly Check[]): Section[] {
  return untitled(
    ['fail', 'warn'].flatMap((kind) =>
      findingLines(checks.filter(({ outcome }) => outcome === kind)),
    ),
  );
}

function untitled(lines: readonly Line[]): Section[] {
  return lines.length === 0 ? [] : [{ title: [], lines }];
}

export function describeUrl({ url, verdicts, hosts }: UrlResult): Document {
  if (hosts) {
    const sections = groupBy(hosts, ({ fetches, error }) => [fetches, error]).flatMap((group) => {
      const [{ fetches, error }] = group;
      const lines = error ? [problemLine(OUTCOMES.fail, error)] : fetches.map(fetchLine);
      return section(`${url} from ${abridged(group.map(({ name }) => name)).join(', ')}`, lines);
    });
    return { sections, summary: null };
  }
  const width = widest(verdicts.map(({ client }) => client));
  const lines = verdicts.map(({ client, proxied, reason }) => ({
    mark: span(client.padEnd(width + 1)),
    spans: [proxied ? span('proxied', 'warn') : span('direct ', 'good'), span(`  ${reason}`)],
  }));
  return {
    sections: section(url, [
      ...lines,
      line("The kubelet and containerd follow Go's rules.", 'dim'),
    ]),
    summary: null,
  };
}

function fetchLine({ services, variables, proxied, reason, error, notTested }: ServiceFetch): Line {
  const finding = error?.message ?? (notTested ? `not tested: ${notTested}` : 'fetched');
  const outcome = error ? 'fail' : notTested ? 'warn' : 'pass';
  return message(OUTCOMES[outcome], `${services.join(', ')}: ${finding}`, [
    ...(error ? remedy(error) : []),
    line(`${proxied ? 'Proxied' : 'Direct'}: ${reason}`),
    ...table(Object.entries(variables)),
  ]);
}

function findingLines(checks: readonly Check[]): Line[] {
  const urgent = ({ name }: Check): number => Number(name === PROXY_IN_USE);
  const sorted = checks.toSorted((a, b) => urgent(b) - urgent(a));
  const kinds = alike(
    sorted,
    ({ name, message, hint }) => JSON.stringify([name, message, hint]),
    ({ subject, message }) => [subject, /^Cannot reach (\S+):/.exec(message)?.[1]],
  );
  return kinds.map((group) => {
    const [first] = group;
    const same = group.filter(({ message }) => message === first.message);
    const others = subjectsOf(group.filter(({ message }) => message !== first.message));
    const body = checkLine(first, abridged(subjectsOf(same)).join(', '));
    return { ...body, details: [...sameFor(others), ...(body.details ?? [])] };
  });
}

/** Details that differ between hosts, such as addresses, are shown only in the JSON. */
function passLine(group: Checks): Line {
  const [first] = group;
  const subjects = subjectsOf(group);
  const names = abridged(subjects).join(', ');
  const isLong = subjects.length > 1 && names.length > LONGEST_SUBJECTS;
  const messages = [...new Set(group.map(({ message }) => message))];
  const text = messages.length === 1 || subjects.length <= 1 ? messages.join('; ') : 'passed';
  const noun = first.name === 'permission' ? 'verb' : 'host';
  return checkLine({ ...first, message: text }, isLong ? count(subjects.length, noun) : names);
}

function subjectsOf(checks: readonly Check[]): string[] {
  return [...new Set(checks.flatMap(({ subject }) => subject ?? []))];
}

function checkLine({ name, outcome, message: text, hint = '' }: Check, subjects: string): Line {
  const body = message(OUTCOMES[outcome], text, outcome === 'pass' ? [] : remedy({ hint }));
  const about =
    subjects === ''
      ? [span(`${name}: `, 'strong')]
      : [span(`${name} (`, 'strong'), list(subjects, 'strong'), span('): ', 'strong')];
  return { ...body, spans: [...about, ...body.spans] };
}
