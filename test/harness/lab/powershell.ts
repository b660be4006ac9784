/** Reaches lab nodes with the real ssh client, independently of wproxy's own code. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Fleet } from '../fleet/types.js';

const TIMEOUT_MS = 180_000;

// Script and result travel as base64, which no code page or console width can damage.
const BOOTSTRAP = `
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'
  $source = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String(-join $input))
  try { $result = & ([scriptblock]::Create($source)) | Out-String -Width 100000 }
  catch { $result = "$_ $($_.InvocationInfo.PositionMessage)"; $failed = $true }
  [Console]::Out.WriteLine('result:' + [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($result)))
  exit [int]$failed`;

export interface SshResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Returns the script's output, trimmed and with plain newlines. Any error in it throws. */
export async function runPowerShell(fleet: Fleet, host: string, script: string): Promise<string> {
  const bootstrap = Buffer.from(BOOTSTRAP, 'utf16le').toString('base64');
  const command = `powershell.exe -NoProfile -NonInteractive -EncodedCommand ${bootstrap}`;
  const input = `${Buffer.from(script).toString('base64')}\n`;
  const { code, stdout, stderr } = await runSsh(fleet, host, command, input);
  const [, encoded] = /^result:(.*)$/m.exec(stdout) ?? [];
  const result = Buffer.from(encoded ?? '', 'base64').toString();
  if (code === 0 && encoded !== undefined) return result.replaceAll('\r\n', '\n').trim();
  throw new Error(`PowerShell on ${host} exited with ${code}: ${result || stdout + stderr}`);
}

/** Runs a command line in the node's default shell. */
export async function runSsh(
  { dir }: Fleet,
  host: string,
  command: string,
  input = '',
): Promise<SshResult> {
  const ssh = spawn('ssh', ['-F', join(dir, 'ssh_config'), host, command], { timeout: TIMEOUT_MS });
  // An ssh that ends before reading its input says why in its exit code.
  ssh.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(ssh.stdout),
    text(ssh.stderr),
    once(ssh, 'close'),
  ]);
  return { code, stdout, stderr };
}
