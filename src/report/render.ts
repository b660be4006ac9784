import { describe, troubleOf } from './describe.js';
import { renderJUnit } from './junit.js';
import { renderMarkdown } from './markdown.js';
import { printable } from './printable.js';
import { renderText, type Terminal } from './text.js';
import type { CommandResult, OutputFormat } from './types.js';

export type Format = OutputFormat | 'json-line';

/** The whole of what a command prints, with its last newline. */
export function render(result: CommandResult, format: Format, terminal: Terminal): string {
  switch (format) {
    case 'text':
      return renderText(describe(result), terminal);
    case 'json':
      return renderJson(result, 2);
    case 'json-line':
      return renderJson(result, 0);
    case 'markdown':
      return renderMarkdown(nameOf(result), describe(result));
    case 'junit':
      return renderJUnit(nameOf(result), result);
  }
}

export function renderWarnings(result: CommandResult, terminal: Terminal): string {
  return renderText({ sections: troubleOf(result), summary: null }, terminal);
}

function renderJson(result: CommandResult, indent: number): string {
  const json = JSON.stringify({ schemaVersion: 1, ...result }, null, indent);
  // JSON.stringify leaves some control characters unescaped. Escaping them changes no value.
  return `${json.split('\n').map(printable).join('\n')}\n`;
}

function nameOf({ command }: CommandResult): string {
  if (command === 'error') return 'wproxy';
  return command === 'doctor-url' ? 'wproxy doctor --url' : `wproxy ${command}`;
}
