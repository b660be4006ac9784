import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { loadCompactScript, loadScript } from '../../src/windows/scripts.js';
import { useFleet } from '../fleet/mocha.js';
import { runPowerShell } from '../lab/powershell.js';
import { ALLOWED } from './compatibility/allowed.js';

const SCRIPTS = readdirSync(new URL('../../scripts', import.meta.url))
  .filter((file) => file.endsWith('.ps1'))
  .map((file) => file.slice(0, -'.ps1'.length));

/** Each is fine on PowerShell 7 and not on 5.1, but the first, which no version parses. */
const PLANTED = {
  'if ($a) {': 'error MissingEndCurlyBrace',
  '$a ? 1 : 2': 'syntax QuestionMark',
  '$a ?? 1': 'syntax QuestionQuestion',
  '$a ??= 1': 'syntax QuestionQuestionEquals',
  '${a}?.Length': 'syntax QuestionDot',
  '& $a && & $b': 'syntax AndAnd',
  '& $a || & $b': 'syntax OrOr',
  '& $a &': 'syntax background',
  '$a\n| & $b': 'syntax leading-pipe',
  '"`e[0m"': 'syntax escape',
  '"`u{41}"': 'syntax escape',
  '1u': 'syntax number',
  'function f { clean {} }': 'syntax Clean',
  '$a.Read[int]()': 'syntax generic-call',
  $IsWindows: 'variable $IsWindows',
  'Get-Uptime': 'command Get-Uptime',
  'ConvertFrom-Json -AsHashtable': 'command ConvertFrom-Json -AsHashtable',
  'Join-Path a b c': 'command Join-Path _ _ _',
  'Add-Type -CompilerOptions x': 'command Add-Type -CompilerOptions _',
  '[Text.Json.JsonDocument] $a': 'type Text.Json.JsonDocument',
  '[Convert]::ToHexString($a)': 'member Convert::ToHexString/1',
  '[IO.File]::Move($a, $b, $true)': 'member IO.File::Move/3',
  '$a.Contains($b, $c)': 'member Contains/2',
  '$a.ArgumentList': 'member ArgumentList',
};

describe('compatibility with Windows PowerShell 5.1', () => {
  const fleet = useFleet({ reset: 'once' });

  async function usageOf(sources: string[]): Promise<string[][]> {
    const lister = readFileSync(new URL('compatibility/list-usage.ps1', import.meta.url), 'utf8');
    const calls = sources.map((source) => {
      const bytes = `[Convert]::FromBase64String('${Buffer.from(source).toString('base64')}')`;
      return `'---'; Get-Usage ([Text.Encoding]::UTF8.GetString(${bytes}))`;
    });
    const output = await runPowerShell(fleet(), 'win-1', [lister, ...calls].join('\n'));
    const [, ...lists] = output.split('---');
    return lists.map((list) => [...new Set(list.split('\n').filter(Boolean))]);
  }

  it('holds for every script as it is sent, and allows nothing that they do not use', async () => {
    const sources = [
      ...SCRIPTS.map((name) => loadCompactScript(name)),
      loadCompactScript('observe', 'boot'),
      loadScript('antrea-shutdown'),
    ];
    const used = new Set((await usageOf(sources)).flat());
    expect(
      [...used].filter((use) => !ALLOWED.has(use)),
      'not known to work on 5.1',
    ).to.eql([]);
    expect(
      [...ALLOWED].filter((use) => !used.has(use)),
      'no longer used',
    ).to.eql([]);
  });

  it('is denied to each planted sample', async () => {
    const usage = await usageOf(Object.keys(PLANTED));
    Object.entries(PLANTED).forEach(([sample, reason], index) => {
      const rejected = usage[index].filter((use) => !ALLOWED.has(use));
      expect(rejected, sample).to.include(reason);
    });
  });
});
