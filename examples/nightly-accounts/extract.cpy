      * All accounts, as they stand at the end of a day. Fixed records
      * of 48 bytes, with a header first and a trailer last.
       01  RUN-HEAD.
           05  RUN-NAME        PIC X(8).
           05  RUN-DAY         PIC 9(8).
           05  FILLER          PIC X(32).
       01  RUN-LINE.
           05  ACCT-ID         PIC 9(8).
           05  HOLDER          PIC X(24).
           05  STATE           PIC X.
           05  OPENED          PIC 9(8).
           05  AMOUNT          PIC S9(11)V99 COMP-3.
       01  RUN-TAIL.
           05  LINE-COUNT      PIC 9(9).
           05  NET-TOTAL       PIC S9(13)V99 COMP-3.
           05  FILLER          PIC X(31).
