import {
  Controller,
  Get,
  Header,
  HttpCode,
  NotFoundException,
  Post,
  Req,
  Res,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { ApiError } from '#platform/api';
import { Log, Settings } from '#platform/config';
import { RoleBindings } from '../bindings/role-bindings.js';
import { Attempts } from './attempts.js';
import { Cookies, SESSION_COOKIE } from './cookies.js';
import { CROSS_SITE_REFUSAL, isCrossSite } from './cross-site.js';
import { bindableOf, type Profile } from './person-session.js';
import type { Provider, ProviderSettings } from './provider.js';
import { returnUrlOf } from './return-url.js';
import { Sessions } from './sessions.js';
import { SignInError } from './sign-in-error.js';

interface SignInStatus {
  person: (Profile & { hasAccess: boolean; expiresAt: Date }) | null;
}

const NoStore = (): MethodDecorator => Header('Cache-Control', 'no-store');

const parametersOf = ({ url }: Request): URLSearchParams => new URLSearchParams(/\?.*/.exec(url)?.[0]);

const hasProvider = (settings: Settings): settings is ProviderSettings =>
  Boolean(settings.oidcIssuer && settings.oidcClientId && settings.publicUrl);

/** The routes of single sign-on. They need no key. */
@Controller('auth')
export class SignInController implements OnApplicationBootstrap {
  private provider?: Promise<Provider>;

  constructor(
    private readonly attempts: Attempts,
    private readonly sessions: Sessions,
    private readonly cookies: Cookies,
    private readonly bindings: RoleBindings,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  /** The start does not wait for the provider, so that collection and keys work while it is down. */
  onApplicationBootstrap(): void {
    if (!hasProvider(this.settings)) return;
    this.loadProvider(this.settings)
      .then((provider) => provider.check())
      .catch((error: unknown) =>
        this.log.warn({ reason: (error as Error).message }, 'Single sign-on does not work yet'),
      );
  }

  /** Tells the page who has signed in, even if they have no access. */
  @Get('session')
  @NoStore()
  async status(@Req() request: Request): Promise<SignInStatus> {
    const { publicUrl } = this.providerSettings();
    const secret = this.cookies.read(request.headers).get(SESSION_COOKIE);
    const session = secret && !isCrossSite(request.headers, publicUrl) && (await this.sessions.find(secret));
    if (!session) return { person: null };
    const { subject, name, email, emailVerified, groups, groupsIncomplete, expiresAt } = session;
    const hasAccess = (await this.bindings.rightsOf(bindableOf(session))) !== null;
    return {
      person: { subject, name, email, emailVerified, groups, groupsIncomplete, hasAccess, expiresAt },
    };
  }

  @Get('sign-in')
  @NoStore()
  async begin(@Req() request: Request, @Res() response: Response): Promise<void> {
    const settings = this.providerSettings();
    const parameters = parametersOf(request);
    const attempt = this.attempts.create(returnUrlOf(settings.publicUrl, parameters.get('next')));
    try {
      const provider = await this.loadProvider(settings);
      const url = await provider.authorizationUrl(attempt, parameters.has('other-account'));
      this.attempts.save(request, response, attempt);
      response.redirect(303, url);
    } catch (error) {
      this.fail(response, attempt.returnUrl, error);
    }
  }

  @Get('callback')
  @NoStore()
  async finish(@Req() request: Request, @Res() response: Response): Promise<void> {
    const settings = this.providerSettings();
    const parameters = parametersOf(request);
    const attempt = this.attempts.take(request, response, parameters.get('state') ?? '');
    try {
      if (!attempt)
        throw new SignInError('stale', 'The browser has no cookie of a current sign-in with that state.');
      const profile = await (await this.loadProvider(settings)).finish(attempt, parameters);
      await this.endSession(request);
      this.cookies.set(
        response,
        SESSION_COOKIE,
        await this.sessions.start(profile),
        settings.sessionLengthMs,
      );
      response.redirect(303, attempt.returnUrl);
    } catch (error) {
      this.fail(response, attempt?.returnUrl ?? `${settings.publicUrl}/`, error);
    }
  }

  @Post('sign-out')
  @HttpCode(204)
  async signOut(@Req() request: Request, @Res({ passthrough: true }) response: Response): Promise<void> {
    if (isCrossSite(request.headers, this.providerSettings().publicUrl))
      throw new ApiError('FORBIDDEN', CROSS_SITE_REFUSAL);
    await this.endSession(request);
    this.cookies.clear(response, SESSION_COOKIE);
  }

  private async endSession({ headers }: Request): Promise<void> {
    const secret = this.cookies.read(headers).get(SESSION_COOKIE);
    if (secret) await this.sessions.end(secret);
  }

  /** Returns to the page that the person wanted, so that the next attempt still leads there. */
  private fail(response: Response, returnUrl: string, error: unknown): void {
    const problem = error instanceof SignInError ? error.problem : 'internal';
    if (!(error instanceof SignInError)) this.log.error({ err: error }, 'A sign-in failed');
    // The Back button causes a stale attempt, and so can anyone without an account.
    else
      this.log[problem === 'stale' ? 'debug' : 'warn'](
        { problem, reason: error.message },
        'A sign-in failed',
      );
    const url = new URL(returnUrl);
    url.searchParams.set('sign-in-problem', problem);
    response.redirect(303, url.href);
  }

  private providerSettings(): ProviderSettings {
    if (hasProvider(this.settings)) return this.settings;
    throw new NotFoundException('This server has no single sign-on. See KUBETIDE_OIDC_ISSUER.');
  }

  private loadProvider(settings: ProviderSettings): Promise<Provider> {
    return (this.provider ??= import('./provider.js').then(
      ({ Provider }) => new Provider(settings, this.log),
    ));
  }
}
