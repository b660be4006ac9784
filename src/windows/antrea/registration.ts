/** Judges and plans the Antrea shutdown script from a snapshot of the host's policy. */
import { win32 } from 'node:path';
import * as z from 'zod';
import { decodeText } from '../../support/files.js';
import { parseJson } from '../../support/json.js';
import type { Edit, PolicyEdits, ShutdownPolicy, ShutdownPolicyQuery } from '../protocol.js';
import { loadScript } from '../scripts.js';
import type { AntreaFacts, AntreaSettings } from '../types.js';
import { exposedPaths, guardedPaths } from './access.js';
import {
  enablesScripts,
  hasGap,
  listedScripts,
  type Phase,
  type PolicyScript,
  withNewVersion,
  withScripts,
} from './ini.js';
import * as tree from './script-tree.js';

/** From `%SystemRoot%`. */
export const FILES = {
  wrapper: 'wproxy\\antrea-shutdown.ps1',
  settings: 'wproxy\\antrea-settings.json',
  copy: 'wproxy\\antrea-cleanup.ps1',
  marker: 'wproxy\\antrea-last-run.json',
  psScripts: 'System32\\GroupPolicy\\Machine\\Scripts\\psscripts.ini',
  scripts: 'System32\\GroupPolicy\\Machine\\Scripts\\scripts.ini',
  gpt: 'System32\\GroupPolicy\\gpt.ini',
} as const;

/** Group Policy's editor and Tanzu both create it, and scripts may not start without it. */
const FOLDER = 'System32\\GroupPolicy\\Machine\\Scripts\\Shutdown';

/** Tanzu registers its own wrapper or, in its first release, Antrea's script itself. */
const CLEANUP_SCRIPTS = ['antrea_cleanup.ps1', 'clean-antreanetwork.ps1'];

/** Only an administrator can install these. OVSExt, the driver, is there even when all else is a pod. */
const ANTREA_SERVICES = ['antrea-agent', 'OVSExt', 'ovsdb-server', 'ovs-vswitchd'];

/** A script that looks for files beside itself would not find them beside its copy. */
const NEEDS_ITS_FOLDER = /\$(PSScriptRoot|PSCommandPath|MyInvocation)\b/i;

const storedSettings = z.object({ source: z.string() });
const marker = z.object({ boot: z.string(), error: z.string().nullable() });

export function policyQuery(settings: AntreaSettings | null): ShutdownPolicyQuery {
  return {
    script: settings?.script ?? null,
    files: Object.values(FILES),
    folder: FOLDER,
    trees: tree.TREES,
    services: ANTREA_SERVICES,
    guarded: settings ? guardedPaths(settings.script) : [],
  };
}

export function antreaFacts(policy: ShutdownPolicy, settings: AntreaSettings): AntreaFacts {
  const foreign = shutdownScripts(policy).find(
    (script) => !isOurs(script) && runsCleanup(script, settings),
  );
  return {
    scriptExists: policy.script !== null,
    installed: policy.services.length > 0,
    exposed: exposedPaths(policy, settings.script),
    isHeldBack: policy.script !== null && copyToKeep(policy, settings) !== policy.script,
    registration: registration(policy, settings),
    foreignScript: foreign?.path ?? null,
    lastRun: jsonIn(policy, FILES.marker, marker),
  };
}

/** What to change so that our script is registered once, or with null settings not at all. */
export function policyEdits(policy: ShutdownPolicy, settings: AntreaSettings | null): PolicyEdits {
  if (!settings && !hasTraces(policy)) return { files: [], keys: [] };
  const wrapper = settings && `${policy.systemRoot}\\${FILES.wrapper}`;
  const keys = tree.TREES.flatMap((root) => treeEdits(policy, root, wrapper));
  const lists = listEdits(policy, wrapper);
  const gpt = fileOf(policy, FILES.gpt);
  const needsVersion = lists.length > 0 || (settings !== null && !enablesScripts(gpt));
  const version = needsVersion ? fileEdits(policy, FILES.gpt, withNewVersion(gpt)) : [];
  const files = [...ownFileEdits(policy, settings), ...lists, ...version];
  return { files, keys, ...(settings && !policy.hasFolder && { folder: FOLDER }) };
}

/**
 * Our registration can be current even if another script is in the registry but not in the ini
 * files.
 */
function registration(
  policy: ShutdownPolicy,
  settings: AntreaSettings,
): AntreaFacts['registration'] {
  if (!hasTraces(policy)) return 'absent';
  const wrapper = `${policy.systemRoot}\\${FILES.wrapper}`;
  const listed = listedScripts(fileOf(policy, FILES.psScripts), 'Shutdown').filter(isOurs);
  const isCurrent =
    policy.hasFolder &&
    ownFileEdits(policy, settings).length === 0 &&
    tree.TREES.every((root) => treeEdits(policy, root, wrapper).length === 0) &&
    !hasGap(fileOf(policy, FILES.psScripts), 'Shutdown') &&
    listed.length === 1 &&
    listed.every((script) => calls(script, wrapper)) &&
    enablesScripts(fileOf(policy, FILES.gpt));
  return isCurrent ? 'current' : 'outdated';
}

export function hasTraces(policy: ShutdownPolicy): boolean {
  return shutdownScripts(policy).some(isOurs) || ownFileEdits(policy, null).length > 0;
}

/**
 * The wrapper is compared byte for byte. Editing even a comment in antrea-shutdown.ps1, or in a file
 * that it includes, shows as drift on every host that has the wrapper.
 */
function ownFileEdits(policy: ShutdownPolicy, settings: AntreaSettings | null): Edit<string>[] {
  if (!settings) {
    return [FILES.wrapper, FILES.settings, FILES.copy, FILES.marker].flatMap((path) =>
      fileEdits(policy, path, null),
    );
  }
  // A list, sorted, so that the order in which the admin typed them is no drift.
  const named = Object.entries(settings.arguments ?? {})
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => ({ name, value }));
  const copy = Buffer.from(copyToKeep(policy, settings) ?? '', 'base64');
  const runsInPlace =
    NEEDS_ITS_FOLDER.test(decodeText(copy)) && exposedPaths(policy, settings.script).length === 0;
  const data = {
    script: runsInPlace ? settings.script : `${policy.systemRoot}\\${FILES.copy}`,
    source: settings.script,
    arguments: settings.arguments && named,
  };
  return [
    ...fileEdits(policy, FILES.copy, copy),
    ...fileEdits(policy, FILES.settings, Buffer.from(JSON.stringify(data))),
    ...fileEdits(policy, FILES.wrapper, Buffer.from(loadScript('antrea-shutdown'))),
  ];
}

/**
 * The version of Antrea's script that is to run, as base64. Once there is a copy, it follows the
 * script only if administrators alone can change that, or the inventory names another.
 */
function copyToKeep(policy: ShutdownPolicy, { script }: AntreaSettings): string | null {
  const kept = fileOf(policy, FILES.copy)?.toString('base64') ?? null;
  const source = jsonIn(policy, FILES.settings, storedSettings)?.source ?? script;
  const isFrozen = source === script && exposedPaths(policy, script).length > 0;
  return isFrozen ? (kept ?? policy.script) : (policy.script ?? kept);
}

/**
 * A new version makes Windows rebuild the registry from the ini files. Local scripts that only
 * the registry holds would be lost then, so they are listed too.
 */
function listEdits(policy: ShutdownPolicy, wrapper: string | null): Edit<string>[] {
  return [FILES.scripts, FILES.psScripts].flatMap((path) => {
    const isPowerShell = path === FILES.psScripts;
    let file = fileOf(policy, path);
    for (const phase of ['Startup', 'Shutdown'] as const) {
      const unlisted = unlistedScripts(policy, phase).filter(
        (script) => script.isPowerShell === isPowerShell,
      );
      const theirs = [...listedScripts(file, phase), ...unlisted].filter((one) => !isOurs(one));
      const isOurList = wrapper !== null && isPowerShell && phase === 'Shutdown';
      const ours = isOurList ? [{ path: wrapper, parameters: '' }] : [];
      file = withScripts(file, phase, [...theirs, ...ours]);
    }
    return fileEdits(policy, path, file);
  });
}

function unlistedScripts(policy: ShutdownPolicy, phase: Phase): ReturnType<typeof tree.toScript>[] {
  const known = listedInEither(policy, phase);
  return tree.TREES.flatMap((root) => tree.readSlots(policy.keys, root, phase))
    .filter(tree.isLocal)
    .flatMap(({ scripts }) => scripts.map(tree.toScript))
    .filter(
      (script, index, all) =>
        script.path !== '' &&
        ![...known, ...all.slice(0, index)].some((other) => isSame(other, script)),
    );
}

function treeEdits(
  policy: ShutdownPolicy,
  root: string,
  wrapper: string | null,
): PolicyEdits['keys'] {
  const slots = tree.readSlots(policy.keys, root, 'Shutdown');
  const ours = slots.flatMap(({ scripts }) => scripts.map(tree.toScript)).filter(isOurs);
  const isWhole = ours.every((one) => wrapper !== null && one.isPowerShell && calls(one, wrapper));
  if (isWhole && ours.length === (wrapper === null ? 0 : 1)) {
    return wrapper === null ? [] : tree.slotEdits(policy.keys, root, slots);
  }
  const theirs = slots.flatMap((slot): tree.Slot[] => {
    const scripts = slot.scripts.filter((script) => !isOurs(tree.toScript(script)));
    return scripts.length === 0 && slot.scripts.length > 0 ? [] : [{ ...slot, scripts }];
  });
  if (wrapper === null) return tree.slotEdits(policy.keys, root, theirs);
  const local = theirs.find(tree.isLocal) ?? tree.localSlot(policy.systemRoot);
  const joined = { ...local, scripts: [...local.scripts, tree.powerShellScript(wrapper)] };
  const all = theirs.includes(local)
    ? theirs.with(theirs.indexOf(local), joined)
    : [...theirs, joined];
  return tree.slotEdits(policy.keys, root, all);
}

function shutdownScripts(policy: ShutdownPolicy): PolicyScript[] {
  const slots = tree.TREES.flatMap((root) => tree.readSlots(policy.keys, root, 'Shutdown'));
  const registered = slots.flatMap(({ scripts }) => scripts.map(tree.toScript));
  return [...registered, ...listedInEither(policy, 'Shutdown')];
}

function listedInEither(policy: ShutdownPolicy, phase: Phase): PolicyScript[] {
  return [FILES.scripts, FILES.psScripts].flatMap((path) =>
    listedScripts(fileOf(policy, path), phase),
  );
}

function isOurs({ path }: PolicyScript): boolean {
  return bare(path).endsWith(`\\${FILES.wrapper}`);
}

function calls(script: PolicyScript, wrapper: string): boolean {
  return isSame(script, { path: wrapper, parameters: '' });
}

function isSame(a: PolicyScript, b: PolicyScript): boolean {
  return bare(a.path) === bare(b.path) && bare(a.parameters) === bare(b.parameters);
}

/** An ini file may quote what the registry holds without quotes. */
function bare(text: string): string {
  return text.trim().replaceAll('"', '').toLowerCase();
}

function runsCleanup({ path, parameters }: PolicyScript, settings: AntreaSettings): boolean {
  const command = `${path} ${parameters}`.toLowerCase();
  const words = command.split(/[\s\\/"']/);
  return (
    CLEANUP_SCRIPTS.some((name) => words.includes(name)) ||
    command.includes(win32.normalize(settings.script).toLowerCase())
  );
}

function fileOf(policy: ShutdownPolicy, path: string): Buffer | null {
  const file = policy.files.find((candidate) => candidate.path === path);
  return file ? Buffer.from(file.content, 'base64') : null;
}

function jsonIn<T>(policy: ShutdownPolicy, path: string, schema: z.ZodType<T>): T | null {
  const file = fileOf(policy, path);
  return file && (schema.safeParse(parseJson(decodeText(file))).data ?? null);
}

function fileEdits(policy: ShutdownPolicy, path: string, content: Buffer | null): Edit<string>[] {
  const before = fileOf(policy, path)?.toString('base64') ?? null;
  const after = content?.toString('base64') ?? null;
  return before === after ? [] : [{ path, before, after }];
}
