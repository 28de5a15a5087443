import { useEffect, useRef, type ReactNode } from 'react';
import { Link, useLocation, useRoute } from 'wouter';
import type { Session } from '../../auth/session.js';
import { BASE_PATH } from '../../base-path.js';
import iconUrl from '../../icon.svg';
import { FiringCount } from '../alerts/firing-count.js';
import { usePermissions } from '../api/permissions.js';
import { useRoundRefresh } from '../api/use-round-refresh.js';
import '../forms/field.css';
import { RECENT_INCIDENTS } from '../incidents/links.js';
import { useRange } from '../navigation/use-range.js';
import { useScrollRestoration } from '../navigation/use-scroll-restoration.js';
import { FleetSearch } from '../search/fleet-search.js';
import { RECENT_CHANGES } from '../timeline/links.js';
import { Button } from '../ui/button.js';
import { FailureNotices } from './failure-notices.js';
import './layout.css';
import { SettingsNav, settingsSectionAt } from './settings-nav.js';
import { SimulatedBanner } from './simulated-banner.js';

export function Layout({ session, children }: { session: Session; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const [, drillDown] = useRoute('/cluster/:clusterId/*?');
  useRoundRefresh(drillDown?.clusterId);
  const settings = settingsSectionAt(path);
  const alerting = path.startsWith('/alerts') && !settings;
  const { keyName, seesNodes } = usePermissions();
  const { linkTo } = useRange();
  const state = session.state();
  const person = state.status === 'signed-in' ? state.person : undefined;

  useScrollRestoration(path);
  // After navigation, Tab starts from the top of the content, as it does after a page load.
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <div className="shell">
      <header className="top-bar">
        <span className="brand">
          <img src={iconUrl} alt="" width={20} height={20} />
          <span>kubetide</span>
        </span>
        <nav aria-label="Main">
          <Link href={linkTo()} aria-current={path === '/' || drillDown !== null}>
            Fleet
          </Link>
          <Link href="/groups" aria-current={path === '/groups'}>
            Groups
          </Link>
          <Link href="/alerts" aria-current={alerting}>
            Alerts
            <FiringCount />
          </Link>
          <Link href={RECENT_INCIDENTS} aria-current={path.startsWith('/incidents')}>
            Incidents
          </Link>
          <Link href={RECENT_CHANGES} aria-current={path === '/timeline'}>
            Timeline
          </Link>
          <Link href="/recommendations" aria-current={path.startsWith('/recommendations')}>
            Recommendations
          </Link>
          {seesNodes && (
            <Link href="/capacity" aria-current={path === '/capacity'}>
              Capacity
            </Link>
          )}
          <Link href="/usage" aria-current={path.startsWith('/usage')}>
            Usage
          </Link>
          <Link href="/clusters" aria-current={settings !== undefined}>
            Settings
          </Link>
          <a href={`${BASE_PATH}/playground`}>Playground</a>
        </nav>
        <FleetSearch />
        {person && (
          <span className="person" title={`Signed in as ${person.email ?? person.name}`}>
            {person.name}
          </span>
        )}
        <Button
          variant="quiet"
          title={`Signed in ${person ? 'as' : 'with'} “${keyName}”`}
          onClick={session.signOut}
        >
          Sign out
        </Button>
      </header>
      <SimulatedBanner clusterId={drillDown?.clusterId} />
      <main ref={main} tabIndex={-1} className="stack">
        {settings && <SettingsNav current={settings} />}
        {children}
      </main>
      <FailureNotices />
    </div>
  );
}
