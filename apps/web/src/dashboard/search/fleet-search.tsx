import { useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { BASE_PATH } from '../../base-path.js';
import './fleet-search.css';
import { useMatches } from './use-matches.js';
import { useSlashKey } from './use-slash-key.js';

/** A combobox: the focus stays in the input, and the arrow keys choose among the matches. */
export function FleetSearch(): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();
  const [typed, setTyped] = useState('');
  const [isDismissed, setDismissed] = useState(false);
  const [chosen, setChosen] = useState(0);
  // Enter may be pressed before the matches for the text have arrived.
  const [wantsToOpen, setWantsToOpen] = useState(false);
  const { matches, isCurrent, status } = useMatches(typed.trim());
  useSlashKey(input);

  const isOpen = typed.trim() !== '' && !isDismissed;
  const isListed = isOpen && matches.length > 0;
  const active = Math.min(chosen, matches.length - 1);
  const activeId = isListed ? `${listId}-${active}` : undefined;
  const activeHref = isListed ? matches[active]?.href : undefined;

  function changeText(text: string): void {
    setTyped(text);
    setChosen(0);
    setDismissed(false);
    setWantsToOpen(false);
  }

  function finish(): void {
    changeText('');
    input.current?.blur();
  }

  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: 'nearest' });
  }, [activeId]);

  useEffect(() => {
    if (!wantsToOpen || !isCurrent) return;
    setWantsToOpen(false);
    if (!activeHref) return;
    finish();
    navigate(BASE_PATH + activeHref);
  }, [wantsToOpen, isCurrent, activeHref]);

  function handleKey(event: KeyboardEvent): void {
    const { key } = event;
    if (event.nativeEvent.isComposing) return;
    if (key === 'ArrowDown' || key === 'ArrowUp') {
      if (isListed) setChosen((active + (key === 'ArrowDown' ? 1 : -1) + matches.length) % matches.length);
      setDismissed(false);
    } else if (key === 'Enter') {
      setDismissed(false);
      setWantsToOpen(isOpen);
    } else if (key === 'Escape') {
      if (isOpen) setDismissed(true);
      else finish();
    } else {
      return;
    }
    event.preventDefault();
  }

  return (
    <div className="fleet-search" role="search">
      <input
        ref={input}
        role="combobox"
        aria-label="Search the fleet"
        aria-keyshortcuts="/"
        aria-autocomplete="list"
        aria-expanded={isListed}
        aria-controls={listId}
        aria-activedescendant={activeId}
        placeholder="Search the fleet ( / )"
        autoCapitalize="none"
        autoComplete="off"
        enterKeyHint="go"
        spellCheck={false}
        value={typed}
        onChange={({ target }) => changeText(target.value)}
        onKeyDown={handleKey}
        onFocus={() => setDismissed(false)}
        onBlur={() => setDismissed(true)}
      />
      {/* A mouse press must not take the focus from the input, which would close the list before the click. */}
      <div className={isOpen ? 'matches' : 'visually-hidden'} onMouseDown={(event) => event.preventDefault()}>
        <div
          id={listId}
          role="listbox"
          aria-label="Matches"
          aria-busy={!isCurrent}
          hidden={!isListed}
          tabIndex={-1}
        >
          {isListed &&
            matches.map(({ name, details, href }, index) => (
              <Link
                key={href}
                id={`${listId}-${index}`}
                href={href}
                role="option"
                aria-selected={index === active}
                tabIndex={-1}
                onClick={finish}
              >
                {name} <span className="muted">{details}</span>
              </Link>
            ))}
        </div>
        <p className="muted" aria-live="polite">
          {isOpen && status}
        </p>
      </div>
    </div>
  );
}
