#!/usr/bin/env bash
# Triages the issue in $GITHUB_EVENT_PATH. Whatever the issue says, only an action of actions.json can follow.
set -euo pipefail

schema=$(dirname "$0")/actions.json
issue() { jq --join-output ".issue.$1 // empty" "$GITHUB_EVENT_PATH"; }

prompt=$(issue body | TITLE=$(issue title) xpia prompt \
  --instructions "Triage the issue. Answer with only one JSON value of this schema: $(cat "$schema")" \
  --field issue-title=env:TITLE --max-bytes issue-title=1000 \
  --field issue-body=file:- --max-bytes issue-body=16000)

reply=$(jq --null-input --arg model "$MODEL" --arg prompt "$prompt" '{$model, messages: [{role: "user", content: $prompt}]}' |
  curl --silent --show-error --fail --max-time 120 "$MODEL_URL/chat/completions" \
    --header "Authorization: Bearer $MODEL_KEY" --header 'Content-Type: application/json' --data-binary @- |
  jq --raw-output '.choices[0].message.content // empty')

# Status 1 is a rejected reply, which is the issue's doing and no fault of the job.
status=0
action=$(xpia action --schema "$schema" <<<"$reply") || status=$?
case $status in
  0) ;;
  1) echo "The issue is left for a person."; exit 0 ;;
  *) exit $status ;;
esac

case $(jq --raw-output .action <<<"$action") in
  add_label) gh issue edit "$(issue number)" --add-label "$(jq --raw-output .label <<<"$action")" ;;
  ask_for_details) gh issue comment "$(issue number)" --body "Could you add the version, and the steps that show it?" ;;
esac
