import type { HostResult, Status } from '../results/types.js';
import { describe } from './describe.js';
import { hostDetails } from './fleet.js';
import { headingProperties } from './heading.js';
import { linesOf } from './document.js';
import { escapeMarkup, printable } from '../support/printable.js';
import { layOutAll, PLAIN, renderText } from './text.js';
import type { Check, CommandResult } from './types.js';

type Verdict = 'failure' | 'error' | 'skipped';

interface TestCase {
  readonly name: string;
  /** Null for a pass. */
  readonly verdict: Verdict | null;
  readonly type: string;
  readonly message: string;
  readonly text: string;
}

const VERDICTS: Readonly<Record<Status, Verdict | null>> = {
  'in-sync': null,
  changed: null,
  drift: 'failure',
  deferred: 'skipped',
  failed: 'error',
};

/**
 * One test case for each host or check, plus one for the run if those do not explain its result.
 */
export function renderJUnit(
  name: string,
  suites: readonly { readonly name: string; readonly result: CommandResult }[],
): string {
  const cases = suites.flatMap(({ result }) => casesOf(result));
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${headOf(name, cases)}>`,
    ...suites.flatMap((suite) => suiteElement(suite.name, suite.result)),
    '</testsuites>',
    '',
  ].join('\n');
}

function suiteElement(suite: string, result: CommandResult): string[] {
  const cases = casesOf(result);
  const warnings = result.warnings.map(printable).join('\n');
  return [
    `  <testsuite ${headOf(suite, cases)} skipped="${total(cases, 'skipped')}">`,
    ...propertyElements(result),
    ...cases.map((each) => caseElement(suite, each)),
    ...(warnings === '' ? [] : [`    <system-err>${escapeLines(warnings)}</system-err>`]),
    '  </testsuite>',
  ];
}

function headOf(name: string, cases: readonly TestCase[]): string {
  return `name="${escape(name)}" tests="${cases.length}" failures="${total(cases, 'failure')}" errors="${total(cases, 'error')}"`;
}

function total(cases: readonly TestCase[], verdict: Verdict): number {
  return cases.filter((each) => each.verdict === verdict).length;
}

function propertyElements(result: CommandResult): string[] {
  if (!('time' in result)) return [];
  const properties = headingProperties(result).map(
    ([name, value]) => `      <property name="${name}" value="${escape(value)}"/>`,
  );
  return ['    <properties>', ...properties, '    </properties>'];
}

function casesOf(result: CommandResult): TestCase[] {
  const cases = partsOf(result);
  const passed = VERDICTS[result.result] === null;
  const explained = cases.some(({ verdict }) => passed || verdict !== null);
  return explained && !result.error && !result.deferred ? cases : [...cases, runCase(result)];
}

function partsOf(result: CommandResult): TestCase[] {
  switch (result.command) {
    case 'sync':
    case 'diff':
    case 'verify':
    case 'rollback':
      return result.hosts.map((host) =>
        hostCase(host, layOutAll(hostDetails(host, result), 0, PLAIN)),
      );
    case 'doctor':
      return result.checks.map(checkCase);
    default:
      return [];
  }
}

function hostCase(host: HostResult, rows: readonly string[]): TestCase {
  const problem = host.error ?? host.deferred;
  return {
    name: host.name,
    verdict: VERDICTS[host.status],
    type: problem?.code ?? host.status,
    message: problem?.message ?? driftMessage(host),
    text: rows.join('\n'),
  };
}

function driftMessage({ changes, services, restartReasons }: HostResult): string {
  const names = [...changes, ...services.filter(({ state }) => state !== 'current')];
  return `Drift: ${names.map(({ name }) => name).join(', ') || restartReasons.join(', ')}`;
}

function checkCase({ name, subject, outcome, message, hint }: Check): TestCase {
  return {
    name: subject === undefined ? name : `${name}: ${subject}`,
    verdict: outcome === 'fail' ? 'failure' : null,
    type: outcome,
    message,
    text: [message, hint ?? []].flat().map(printable).join('\n'),
  };
}

function runCase(result: CommandResult): TestCase {
  const document = describe(result);
  const problem = result.error ?? result.deferred;
  const status = result.error ? 'failed' : result.deferred ? 'deferred' : result.result;
  return {
    name: 'run',
    verdict: VERDICTS[status],
    type: problem?.code ?? status,
    message: problem?.message ?? document.summary?.text ?? status,
    text: problem
      ? [...linesOf(problem), problem.hint].map(printable).join('\n')
      : renderText(document, PLAIN),
  };
}

function caseElement(suite: string, { name, verdict, type, message, text }: TestCase): string {
  const open = `    <testcase classname="${escape(suite)}" name="${escape(name)}"`;
  if (verdict === null && text === '') return `${open}/>`;
  const tag = verdict ?? 'system-out';
  const kind = verdict === 'skipped' ? '' : ` type="${escape(type)}"`;
  const attributes = verdict === null ? '' : `${kind} message="${escape(message)}"`;
  return `${open}>\n      <${tag}${attributes}>${escapeLines(text)}</${tag}>\n    </testcase>`;
}

function escapeLines(text: string): string {
  return text.split('\n').map(escape).join('\n');
}

function escape(text: string): string {
  return escapeMarkup(printable(text)).replaceAll('"', '&quot;');
}
