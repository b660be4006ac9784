/** Markdown for a bug report. It reads as plain text too. */
import { readFileSync } from 'node:fs';
import { printable } from '../../src/support/printable.js';
import { maskPasswordsIn } from '../../src/support/secret.js';
import type { Verdict } from './assumption.js';
import type { System } from './assumptions/powershell.js';

const HEADINGS = { FAILS: 'Fails', 'not shown': 'Not shown', holds: 'Holds' } as const;

export function renderReport(system: System | null, verdicts: readonly Verdict[]): string {
  const { version } = JSON.parse(
    readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
  );
  const groups = Object.entries(HEADINGS).map(([outcome, heading]) => ({
    heading,
    members: verdicts.filter((verdict) => verdict.outcome === outcome),
  }));
  const [failed, unshown, held] = groups.map(({ members }) => members.length);
  const lines = [
    "## wproxy's assumptions about Windows",
    '',
    `- wproxy ${version}, Node ${process.versions.node} on ${process.platform}`,
    ...(system ? describeSystem(system) : []),
    ...groups.flatMap(({ heading, members }) =>
      members.length === 0 ? [] : ['', `### ${heading}`, '', ...members.flatMap(describeVerdict)],
    ),
    '',
    `Failed: ${failed}. Held: ${held}. Not shown: ${unshown}.`,
    'docs/dev/windows-assumptions.md lists a few more, which only a person can check.',
  ];
  return lines.map(safe).join('\n');
}

/** A node's own words, such as an error, may stand in any line. */
export function safe(line: string): string {
  return printable(maskPasswordsIn(line));
}

function describeSystem({ isWine, windows, powerShell, sshd, shell }: System): string[] {
  return [
    `- ${isWine ? `Not Windows: Wine, which calls itself ${windows}` : windows}`,
    `- PowerShell ${powerShell}, sshd ${sshd ?? 'of an unknown version'}, shell ${shell ?? 'cmd.exe'}`,
  ];
}

function describeVerdict({ id, claim, detail }: Verdict): string[] {
  return [`- \`${id}\`: ${claim}.`, ...(detail ? [`  - ${detail}`] : [])];
}
