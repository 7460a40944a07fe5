      * Batches of payments. Every record is 1100 bytes long.
       01  HEADER.
           05  HDRRECID        PIC X.
           05  BATCH-NO        PIC 9(6).
           05  BATCH-DATE      PIC 9(8).
           05  SENDER          PIC X(30).
           05  FILLER          PIC X(1055).
       01  PAYMENT.
           05  PAYRECID        PIC X.
           05  ACCOUNT-NO      PIC 9(10).
           05  PAYEE           PIC X(30).
           05  AMOUNT          PIC S9(9)V99   COMP-3.
           05  CURRENCY-CODE   PIC X(3).
           05  FILLER          PIC X(1050).
       01  TRAILER.
           05  TRLRECID        PIC X.
           05  PAYMENT-COUNT   PIC S9(9)      COMP.
           05  BATCH-TOTAL     PIC S9(13)V99  COMP-3.
           05  FILLER          PIC X(1087).
