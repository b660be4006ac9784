import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { rootCertificates } from 'node:tls';
import type { Problem } from '../../support/errors.js';
import type { HostValues, ProbeFindings } from '../../windows/types.js';
import { isSelfSigned } from '../self-signed.js';

export type StoreChanges = HostValues['certificates'];

export interface Fault extends Omit<Problem, 'code'> {
  /** The missing root is one that Windows would download, if WinHTTP had a way out. */
  readonly lacksPublicRoot?: boolean;
}

/** serverAuth, and anyExtendedKeyUsage. */
const SERVER_USES = ['1.3.6.1.5.5.7.3.1', '2.5.29.37.0'];
const NEGATIVE_SERIALS = 'x509negativeserial=1';

/**
 * What a host will trust once its stores have changed. Go on Windows leaves that to Windows, which
 * wants a chain up to a self-signed root: unlike on Linux, an intermediate is not enough.
 */
export class Trust {
  readonly #added: readonly X509Certificate[];
  readonly #roots: readonly X509Certificate[];
  readonly #intermediates: readonly X509Certificate[];
  readonly #now: number;

  constructor(
    { roots, intermediates, now }: Omit<ProbeFindings, 'results'>,
    changes: StoreChanges,
    private readonly goDebug: string | null = null,
  ) {
    const removed = new Set(changes.filter(({ present }) => !present).map(({ der }) => der));
    const kept = (ders: readonly string[]): X509Certificate[] =>
      parseAll(ders.filter((der) => !removed.has(der)));
    this.#added = parseAll(changes.filter(({ present }) => present).map(({ der }) => der));
    const trusted = [...this.#added, ...kept(roots)];
    this.#roots = trusted.filter(isRoot);
    this.#intermediates = [...trusted, ...kept(intermediates)];
    this.#now = Date.parse(now);
  }

  /** Why a client would refuse what the server `name` sent, or null if it would not. */
  fault(name: string, sent: readonly string[]): Fault | null {
    const [leaf, ...others] = parseAll(sent);
    if (!leaf) return { message: 'its certificate cannot be read', hint: 'Replace it.' };
    const chain =
      this.#chainOf(leaf, others, (each) => this.#isValid(each) && servesTls(each)) ??
      this.#chainOf(leaf, others);
    if (!chain) return unknownIssuer(leaf, [...others, ...this.#intermediates]);

    const invalid = chain.find((each) => !this.#isValid(each));
    if (invalid) {
      const [from, to, today] = [invalid.validFrom, invalid.validTo, this.#now].map(dayOf);
      return {
        message: `the certificate ${nameOf(invalid.subject)} is valid from ${from} to ${to}, and the host's date is ${today}`,
        hint: "Renew that certificate, or correct the host's clock.",
      };
    }
    const negative = [...chain, ...others].find(({ serialNumber }) => serialNumber.startsWith('-'));
    if (negative && !this.goDebug?.split(',').includes(NEGATIVE_SERIALS)) {
      return {
        message: `the certificate ${nameOf(negative.subject)} has a negative serial number, which programs built with Go 1.23 or later refuse`,
        hint: `Have it issued again, or set GODEBUG=${NEGATIVE_SERIALS} on the nodes, under env in the inventory.`,
      };
    }
    const covered = isIP(name) ? leaf.checkIP(name) : leaf.checkHost(name.replace(/\.$/, ''));
    if (covered !== undefined && chain.every(servesTls)) return null;
    return {
      message: `its certificate, issued by ${nameOf(leaf.issuer)}, is not valid for the server ${name}`,
      hint: 'Use the name that the certificate is for, or replace the certificate.',
    };
  }

  /** A warning for each CA to be added that leads to no root. */
  rootless(): string[] {
    return this.#added
      .filter((each) => each.ca && this.#chainOf(each, []) === null)
      .map(
        ({ subject, issuer }) =>
          `The trusted CA ${nameOf(subject)} is an intermediate, issued by ${nameOf(issuer)}, and neither the bundle nor the host has its root. Add the root to the trusted CAs. On Windows, the kubelet and containerd trust a chain only if it ends in a root.`,
      );
  }

  /** Visits each certificate once, so the search ends even if two CAs sign each other. */
  #chainOf(
    leaf: X509Certificate,
    sent: readonly X509Certificate[],
    isUsable: (certificate: X509Certificate) => boolean = () => true,
  ): X509Certificate[] | null {
    const candidates = [
      ...this.#roots,
      ...[...sent, ...this.#intermediates].filter(({ ca }) => ca),
    ];
    const chains = new Map(isUsable(leaf) ? [[leaf, [leaf]]] : []);
    for (const [last, chain] of chains) {
      if (this.#roots.some(({ raw }) => raw.equals(last.raw))) return chain;
      for (const issuer of candidates) {
        if (chains.has(issuer) || !isUsable(issuer) || !issued(issuer, last)) continue;
        chains.set(issuer, [...chain, issuer]);
      }
    }
    return null;
  }

  #isValid({ validFrom, validTo }: X509Certificate): boolean {
    return Date.parse(validFrom) <= this.#now && this.#now <= Date.parse(validTo);
  }
}

function unknownIssuer(leaf: X509Certificate, known: readonly X509Certificate[]): Fault {
  const chain = new Set([leaf]);
  for (const last of chain) {
    const issuer = known.find((each) => issued(each, last));
    if (issuer) chain.add(issuer);
  }
  const names = [...new Set([...chain].map(({ issuer }) => nameOf(issuer)))];
  const lacksPublicRoot = names.some(isPublicRoot);
  const winHttp = 'Windows downloads a missing public root over WinHTTP';
  return {
    message: `its certificate is issued by ${names.join(', under ')}, which leads to no trusted root`,
    hint: lacksPublicRoot
      ? `${winHttp}. Set proxy.winhttp: true and allow ctldl.windowsupdate.com on the proxy, or put the root in proxy.trustedCA.`
      : `If you trust ${names.at(-1) ?? ''}, put its certificate, and its root's, in proxy.trustedCA. If a CA of that name is there, it has a different key: export it again. ${winHttp}: see proxy.winhttp.`,
    lacksPublicRoot,
  };
}

let publicRoots: ReadonlySet<string> | undefined;

/** By the list that Node ships. The name is enough, since nothing is trusted on account of it. */
function isPublicRoot(name: string): boolean {
  publicRoots ??= new Set(rootCertificates.map((pem) => nameOf(new X509Certificate(pem).subject)));
  return publicRoots.has(name);
}

function issued(issuer: X509Certificate, subject: X509Certificate): boolean {
  return subject.checkIssued(issuer) && subject.verify(issuer.publicKey);
}

function isRoot({ raw }: X509Certificate): boolean {
  return isSelfSigned(raw.toString('base64'));
}

function servesTls(certificate: X509Certificate): boolean {
  // Node's `keyUsage` is the extended key usage. It is undefined if the certificate sets no limit.
  const uses = certificate.keyUsage as string[] | undefined;
  return uses?.some((use) => SERVER_USES.includes(use)) ?? true;
}

/** What cannot be parsed cannot be part of a chain either. */
function parseAll(ders: readonly string[]): X509Certificate[] {
  return [...new Set(ders)].flatMap((der) => {
    try {
      return new X509Certificate(Buffer.from(der, 'base64'));
    } catch {
      return [];
    }
  });
}

/** The most specific part first, as Windows shows it. Node gives nothing for an empty name. */
function nameOf(name: string | undefined): string {
  return name?.split('\n').reverse().join(', ') ?? '(no name)';
}

function dayOf(time: string | number): string {
  return new Date(time).toJSON().slice(0, 10);
}
