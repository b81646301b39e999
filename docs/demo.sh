#!/bin/sh
# Builds a small payments project in a scratch folder, hands work over, and then drifts on purpose.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/payments" && cd "$scratch/payments"

say() { printf '\n== %s\n' "$1"; }
show() { printf '\n$ %s\n' "$*"; "$@"; }
refused() { if show "$@"; then echo "This should have been refused." && exit 1; fi; }
commit() { git add -A && git -c user.name=demo -c user.email=demo@example.invalid -c commit.gpgSign=false commit -qm "$1"; }

git init -q -b main
{
    casp init
    casp plan new 'Take card payments' --slug payments --boundary 'No card numbers in our database'
    for phase in '1 Payment intents' '2 Idempotency keys' '3 Refunds'; do casp plan add-phase payments "$phase"; done
    cat > docs/plan/sessions/PHASE-2-IDEMPOTENCY-KEYS.md <<'PROMPT'
---
status: queued
next_after: 1-payment-intents
plan: payments
---

# Idempotency keys

A retried request charges the card once.

## MUST

- Store each key with its response for 24 hours.

## DO NOT

- Change the public API.
PROMPT
    commit 'Plan card payments'
    mkdir src && echo 'def create_intent(amount): ...' > src/intents.py
    commit 'Create payment intents'
    casp close --ship --yes -m 'Intents can be created'
    commit 'Close phase 1'
} > /dev/null

say 'Phase 1 has shipped, and the plan is true. The next session gets its prompt.'
show casp status
show casp next

say 'An agent ships phase 2, but nobody moves the pointer.'
echo 'def charge(key, amount): ...' > src/keys.py
casp new log --slug 2-idempotency-keys > /dev/null
show casp ship 2-idempotency-keys
commit 'Add idempotency keys'

say 'The next session would redo finished work, so casp refuses, and would block the push.'
refused casp next
refused casp check --quiet

say 'One command closes the session and moves the pointer on.'
printf '\n$ casp close --yes\n'
casp close --yes | head -n 2
