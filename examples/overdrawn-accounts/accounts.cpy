       01  ACCOUNT.
           05  ACCT-ID         PIC 9(6).
           05  HOLDER.
               10  LAST-NAME   PIC X(16).
               10  FIRST-NAME  PIC X(10).
           05  BALANCE         PIC S9(7)V99  COMP-3.
           05  CREDIT-LIMIT    PIC S9(7)V99  COMP-3.
           05  DAYS-OVERDUE    PIC S9(4)     COMP  OCCURS 3 TIMES.
