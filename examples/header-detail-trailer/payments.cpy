      * A day's payments from a till on a PC: UTF-8 text, little-endian
      * binary numbers, and fixed records of 40 bytes.
       01  BATCH-HEADER.
           05  REC-TYPE        PIC X.
           05  SHOP            PIC X(20).
           05  BUSINESS-DAY    PIC 9(8)      COMP.
       01  PAYMENT.
           05  REC-TYPE        PIC X.
           05  RECEIPT         PIC 9(4)      COMP.
           05  CUSTOMER        PIC X(29).
           05  AMOUNT          PIC S9(13)V99 COMP.
       01  BATCH-TRAILER.
           05  REC-TYPE        PIC X.
           05  PAYMENT-COUNT   PIC 9(9)      COMP.
           05  TOTAL           PIC S9(13)V99 COMP.
