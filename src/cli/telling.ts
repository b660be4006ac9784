import type { SyncResult } from '../notify/causes.js';
import { Notifier, type Send } from '../notify/notifier.js';
import { clusterLabel } from '../results/heading.js';
import type { FleetResult } from '../results/types.js';
import type { Context } from './context.js';
import { failure } from './execute.js';
import { changeStanding } from './standing.js';
import { Workspace } from './workspace.js';

/** Runs a sync. However it ends, a problem or its end is recorded and told. */
export function telling(
  context: Context,
  sync: (workspace: Workspace) => Promise<FleetResult>,
): Promise<SyncResult> {
  const failed = (error: unknown): SyncResult => failure(context, error);
  return Workspace.use(context, async (workspace) =>
    tell(context, workspace, await sync(workspace).catch(failed)),
  ).catch((error: unknown) => tell(context, null, failed(error)));
}

/** There is no `workspace` if the inventory has a mistake. */
export async function notifierOf(context: Context, workspace: Workspace | null): Promise<Notifier> {
  const { name, webhook } = context.memory.contact ?? {};
  const cluster = await workspace?.clusters.own().catch(() => undefined);
  const isReached = workspace !== null && cluster !== undefined;
  const label = isReached
    ? clusterLabel(workspace.inventory, cluster?.server)
    : (name ?? context.flags.inventory);
  const send: Send | undefined =
    webhook &&
    (async (body) => (await import('../notify/webhook.js')).postJson(webhook, body, context));
  return new Notifier(label, (change) => changeStanding(context, workspace, change), send);
}

async function tell(
  context: Context,
  workspace: Workspace | null,
  result: SyncResult,
): Promise<SyncResult> {
  if (isAboutFlags(context, result)) return result;
  const notifier = await notifierOf(context, workspace);
  notifier.conclude(result, context.clock.date());
  return { ...result, warnings: [...result.warnings, ...(await notifier.finish())] };
}

/** A slip in one command line is no problem of the inventory. */
function isAboutFlags({ flags }: Context, { error }: SyncResult): boolean {
  if (error?.code === 'revision-not-approved') return flags.revision !== undefined;
  return error?.code === 'limit-no-match';
}
