import type { BaseResult } from '../results/types.js';
import { describeDoctor, describeUrl } from './doctor.js';
import { message, problemLine, span, type Document, type Line, type Section } from './document.js';
import { describeFleet } from './fleet.js';
import { headingSections } from './heading.js';
import { describeHistory } from './history.js';
import { describeConfig, describeInit } from './setup.js';
import { describeHalt, describeResume, describeStatus } from './status.js';
import { describeTrust } from './trust.js';
import type { CommandResult } from './types.js';
import { describeUninstall } from './uninstall.js';

/** Builds the report. Warnings and errors come last, so that they stay in view on a terminal. */
export function describe(result: CommandResult): Document {
  const { sections, summary } = describeCommand(result);
  const heading = 'time' in result ? headingSections(result) : [];
  return { sections: [...heading, ...sections, ...troubleOf(result)], summary };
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

export function troubleOf({ warnings, deferred, error }: BaseResult): Section[] {
  const blocks: Line[][] = [
    [...new Set(warnings)].map((warning) => message(span('Warning:', 'warn'), warning)),
    deferred ? [problemLine(span('Deferred:', 'warn'), deferred)] : [],
    error ? [problemLine(span('Error:', 'bad'), error)] : [],
  ];
  return blocks.filter((lines) => lines.length > 0).map((lines) => ({ title: [], lines }));
}
