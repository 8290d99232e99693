about: What was said in passing is there a month later, in another conversation.
template: general
steps:
  - chat: {say: My daughter Liesl is allergic to cashews., user: oriel}
  - day: 12
  - chat: {say: Book the small meeting room for Thursday., user: oriel}
  - day: 35
  - answered: {ask: "What is Liesl allergic to?", user: oriel, has: cashews}
