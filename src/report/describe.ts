import { describeDoctor, describeUrl } from './doctor.js';
import {
  message,
  problemLine,
  REMEDY,
  span,
  type Document,
  type Line,
  type Section,
} from './document.js';
import { describeFleet } from './fleet.js';
import { headingSections } from './heading.js';
import { describeHistory } from './history.js';
import { alike, sameFor, WORD } from './host-list.js';
import { describeConfig, describeInit } from './setup.js';
import { describeHalt, describeResume, describeStatus } from './status.js';
import { describeTrust } from './trust.js';
import type { CommandResult } from './types.js';
import { describeUninstall } from './uninstall.js';

/** Builds the report. Warnings and errors come last, so that they stay in view on a terminal. */
export function describe(result: CommandResult): Document {
  const { sections, summary } = describeCommand(result);
  const heading = 'time' in result ? headingSections(result) : [];
  return { sections: withHintsOnce([...heading, ...sections, ...troubleOf(result)]), summary };
}

/** Keeps the last of each, which is the nearest to the prompt. */
function withHintsOnce(sections: readonly Section[]): Section[] {
  const given = new Set<string | undefined>();
  const isNew = ({ mark, spans: [hint] }: Line): boolean =>
    mark !== REMEDY || given.size < given.add(hint?.text).size;
  const sifted = (lines: readonly Line[]): Line[] =>
    lines
      .toReversed()
      .flatMap((line) => (isNew(line) ? { ...line, details: sifted(line.details ?? []) } : []))
      .reverse();
  return sections
    .toReversed()
    .map(({ title, lines }) => ({ title, lines: sifted(lines) }))
    .reverse();
}

function describeCommand(result: CommandResult): Document {
  switch (result.command) {
    case 'sync':
    case 'diff':
    case 'verify':
    case 'rollback':
      return describeFleet(result);
    case 'status':
      return describeStatus(result);
    case 'history':
      return describeHistory(result);
    case 'halt':
      return describeHalt(result);
    case 'resume':
      return describeResume(result);
    case 'config':
      return describeConfig(result);
    case 'doctor':
      return describeDoctor(result);
    case 'doctor-url':
      return describeUrl(result);
    case 'init':
      return describeInit(result);
    case 'trust':
      return describeTrust(result);
    case 'uninstall':
      return describeUninstall(result);
    case 'error':
      return { sections: [], summary: null };
  }
}

export function troubleOf(result: CommandResult): Section[] {
  const { deferred, error } = result;
  const blocks: Line[][] = [
    warningLines(result),
    deferred ? [problemLine(span('Deferred:', 'warn'), deferred)] : [],
    error ? [problemLine(span('Error:', 'bad'), error)] : [],
  ];
  return blocks.filter((lines) => lines.length > 0).map((lines) => ({ title: [], lines }));
}

/** A warning that is given for each of several hosts is shown for the first. */
function warningLines(result: CommandResult): Line[] {
  const hosts = 'hosts' in result ? (result.hosts ?? []) : [];
  const names = new Set(hosts.flatMap((host) => [host.name, 'node' in host && host.node]));
  const warnings = [...new Set(result.warnings)].map((text) => {
    const [host, ...more] = new Set(text.match(WORD)?.filter((word) => names.has(word)));
    return { text, host: more.length === 0 ? host : undefined };
  });
  return alike(
    warnings,
    ({ text }) => text,
    ({ host }) => [host],
  ).map(([first, ...others]) =>
    message(
      span('Warning:', 'warn'),
      first.text,
      sameFor(others.flatMap(({ host }) => host ?? [])),
    ),
  );
}
