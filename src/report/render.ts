import { describe, troubleOf } from './describe.js';
import { findingSections } from './doctor.js';
import { type Document, line } from './document.js';
import { renderJUnit } from './junit.js';
import { renderMarkdown } from './markdown.js';
import { describeOverview, type InventoryRun } from './overview.js';
import { printable } from '../support/printable.js';
import { renderText, type Terminal } from './text.js';
import type { CommandResult, OutputFormat } from './types.js';

export type Format = OutputFormat | 'json-line';

/**
 * The whole of what a command prints, with its last newline. `inventory` tells the results apart, if
 * the command has several.
 */
export function render(
  result: CommandResult,
  format: Format,
  terminal: Terminal,
  inventory?: string,
): string {
  switch (format) {
    case 'text':
      return renderText(titled(describe(result), inventory), terminal);
    case 'json':
      return renderJson(result, 2);
    case 'json-line':
      return renderJson({ inventory, ...result }, 0);
    case 'markdown':
      return renderMarkdown(nameOf(result, inventory), describe(result));
    case 'junit':
      return renderJUnit(nameOf(result), [{ name: nameOf(result), result }]);
  }
}

/** What follows the last of several results. A JUnit file has one root, so it comes only now. */
export function renderOverview(
  runs: readonly InventoryRun[],
  notStarted: readonly string[],
  format: OutputFormat,
  terminal: Terminal,
): string {
  switch (format) {
    case 'text':
      return `\n${renderText(describeOverview(runs, notStarted), terminal)}`;
    case 'json':
      return '';
    case 'markdown':
      return renderMarkdown('wproxy', describeOverview(runs, notStarted));
    case 'junit':
      return renderJUnit(
        'wproxy',
        runs.map(({ inventory, result }) => ({ name: nameOf(result, inventory), result })),
      );
  }
}

/** Empty if there is none. */
export function renderWarnings(
  result: CommandResult,
  terminal: Terminal,
  inventory?: string,
): string {
  const findings = result.command === 'doctor' ? findingSections(result.checks) : [];
  const sections = [...findings, ...troubleOf(result)];
  if (sections.length === 0) return '';
  return renderText(titled({ sections, summary: null }, inventory), terminal);
}

function titled(document: Document, inventory: string | undefined): Document {
  if (inventory === undefined) return document;
  const title = { title: [], lines: [line(''), line(`Inventory ${inventory}`, 'strong')] };
  return { ...document, sections: [title, ...document.sections] };
}

function renderJson(result: object, indent: number): string {
  const json = JSON.stringify({ schemaVersion: 1, ...result }, null, indent);
  // JSON.stringify leaves some control characters unescaped. Escaping them changes no value.
  return `${json.split('\n').map(printable).join('\n')}\n`;
}

function nameOf({ command }: CommandResult, inventory?: string): string {
  const name = command === 'doctor-url' ? 'doctor --url' : command !== 'error' && command;
  return ['wproxy', name, inventory && `-i ${inventory}`].filter(Boolean).join(' ');
}
