/** Go sends no loopback address through a proxy, so these names stand for 127.0.0.1. */

/** Only the inspecting proxy can resolve it, as with a registry on the internet. */
export const OUTSIDE = 'registry.lab.test';
/** Nodes can resolve it too. */
export const INSIDE = 'mirror.lab.test';

/** Where every node has containerd's client. */
export const CTR = 'C:\\Program Files\\containerd\\ctr.exe';
