import { Chalk } from 'chalk';
import type { Span, Tone } from './document.js';

// The caller decides whether to use colour, so chalk's own detection is bypassed.
const chalk = new Chalk({ level: 1 });

const STYLES: Readonly<Record<Tone, (text: string) => string>> = {
  plain: (text) => text,
  dim: chalk.dim,
  strong: chalk.bold,
  good: chalk.green,
  warn: chalk.yellow,
  bad: chalk.red,
};

export function paint({ text, tone }: Span, color: boolean): string {
  return color ? STYLES[tone](text) : text;
}
