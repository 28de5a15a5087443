import type { ReactNode } from 'react';
import { Link, useLocation, useRoute } from 'wouter';
import iconUrl from '../../icon.svg';
import { useRoundRefresh } from '../api/use-round-refresh.js';
import { Button } from '../ui/button.js';
import '../ui/field.css';
import './layout.css';

export function Layout({ signOut, children }: { signOut: () => void; children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const [, drillDown] = useRoute('/cluster/:clusterId/*?');
  useRoundRefresh(drillDown?.clusterId);
  const managing = path.startsWith('/clusters');

  return (
    <div className="shell">
      <header className="top-bar">
        <span className="brand">
          <img src={iconUrl} alt="" width={20} height={20} />
          <span>kubetide</span>
        </span>
        <nav aria-label="Main">
          <Link href="/" aria-current={!managing}>
            Fleet
          </Link>
          <Link href="/clusters" aria-current={managing}>
            Clusters
          </Link>
          <a href="/playground">Playground</a>
        </nav>
        <Button variant="quiet" onClick={signOut}>
          Sign out
        </Button>
      </header>
      <main className="stack">{children}</main>
    </div>
  );
}
