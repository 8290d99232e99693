// Written by `brain connect opencode`, and removed by its --undo.
// It passes opencode's events to brain's hook, which does nothing in a project that is not connected.
import { execFile } from "node:child_process"

const [program, ...options] = ["HOOK"]

export const Brain = async ({ client, directory }) => {
  const briefed = new Set()
  const subagents = new Set()
  const replies = new Map()

  // Resolves to the context for the model. It never rejects, since that would end the turn.
  const hook = (name, session, fields = {}) =>
    new Promise((resolve) => {
      const child = execFile(program, options, { timeout: 10000 }, (_, output) => {
        try {
          const { hookSpecificOutput, systemMessage: message } = JSON.parse(output)
          if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {})
          resolve(hookSpecificOutput?.additionalContext ?? "")
        } catch {
          resolve("")
        }
      })
      const agent = subagents.has(session) ? { agent_id: session } : {}
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ hook_event_name: name, session_id: session, cwd: directory, ...agent, ...fields }))
    })

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      // Synthetic parts are attached files and opencode's own reminders.
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const found = []
      if (!briefed.has(sessionID)) {
        briefed.add(sessionID)
        const session = await client.session.get({ path: { id: sessionID } }).catch(() => null)
        if (session?.data?.parentID) subagents.add(sessionID)
        found.push(await hook("SessionStart", sessionID, { source: "startup" }))
      }
      found.push(await hook("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") }))
      const text = found.filter(Boolean).join("\n")
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}brain`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const context = await hook("PostToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (context && typeof result?.output === "string") result.output += `\n\n${context}`
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      replies.set(sessionID, text)
    },
    event: async ({ event: { type, properties } }) => {
      const session = properties?.sessionID
      if (type === "session.compacted") briefed.delete(session)
      if (type === "session.idle" && replies.has(session)) {
        const reply = replies.get(session)
        replies.delete(session)
        if (!subagents.has(session)) await hook("Stop", session, { last_assistant_message: reply })
      }
    },
  }
}
